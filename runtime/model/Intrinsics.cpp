#include "runtime/model/Intrinsics.h"

#include "runtime/math/Adjacency.h"
#include "runtime/math/Matrix.h"
#include "runtime/math/Ode.h"
#include "runtime/math/Solvers.h"
#include "runtime/math/Subsets.h"
#include "runtime/random/Variates.h"

#include <array>
#include <cmath>
#include <numeric>

namespace lacewing::runtime {

/// The function that one call of a solver works on. Operands go by their position in that call.
class ModelFunction {
public:
  ModelFunction(State &chain, const Routine &routine,
                std::span<const std::span<const Cell>> operands)
      : state(chain), body(routine), cells(operands) {}

  void set(std::size_t variable, std::span<const double> values) const {
    for (std::size_t k = 0; k < values.size(); ++k)
      state[cells[variable][k]] = values[k];
  }
  void compute() const { body.run(state); }
  [[nodiscard]] double get(std::size_t operand, std::size_t k) const {
    return state[cells[operand][k]];
  }

private:
  State &state;
  const Routine &body;
  std::span<const std::span<const Cell>> cells;
};

namespace {

using In = Intrinsic::Operands;
using Values = std::span<const double>;
using Out = std::span<double>;
using Shape = Intrinsic::Shape;

/// The stable permutation that sorts `values`, with NaN last.
std::vector<std::size_t> sortingOrder(Values values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return !std::isnan(values[a]) && !(values[a] >= values[b]);
  });
  return order;
}

void sort(In in, Out out, Random &) {
  std::ranges::transform(sortingOrder(in[0]), out.begin(), [&](std::size_t k) { return in[0][k]; });
}

void pullBackSort(Values operand, Values, Values resultAdjoint, Out adjoint) {
  const std::vector<std::size_t> order = sortingOrder(operand);
  for (std::size_t k = 0; k < order.size(); ++k)
    adjoint[order[k]] = resultAdjoint[k];
}

void order(In in, Out out, Random &) {
  std::ranges::transform(sortingOrder(in[0]), out.begin(), [](std::size_t k) { return k + 1.0; });
}

void cumulativeSum(In in, Out out, Random &) {
  std::partial_sum(in[0].begin(), in[0].end(), out.begin());
}

void pullBackCumulativeSum(Values, Values, Values resultAdjoint, Out adjoint) {
  std::partial_sum(resultAdjoint.rbegin(), resultAdjoint.rend(), adjoint.rbegin());
}

/// (weights, size)
void logSubsetTotal(In in, Out out, Random &) {
  const double size = in[1][0];
  out[0] = NAN;
  if (size >= 0 && size <= static_cast<double>(in[0].size()))
    out[0] = WeightedSubsets(in[0], std::size_t(size)).logTotal(in[0].size(), std::size_t(size));
}

void upperCholeskyFactor(In in, Out out, Random &) {
  choleskyFactor(in[0], out);
  transpose(out);
}

/// d log det X = tr(X⁻¹ dX)
template <auto invertOperand>
void pullBackLogDet(Values operand, Values, Values resultAdjoint, Out adjoint) {
  invertOperand(operand, adjoint);
  transpose(adjoint);
  for (double &value : adjoint)
    value *= resultAdjoint[0];
}

/// d X⁻¹ = -X⁻¹ dX X⁻¹
void pullBackInverse(Values, Values result, Values resultAdjoint, Out adjoint) {
  sandwich(result, resultAdjoint, adjoint);
  for (double &value : adjoint)
    value = -value;
}

std::string mapFault(In in) { return Adjacency{in[0], in[1], in[2]}.fault(); }
std::string scaledMapFault(In in) { return Adjacency{in[1], in[2], in[3]}.fault(in[0]); }

void countComponents(In in, Out out, Random &) {
  out[0] = mapFault(in).empty() ? Adjacency{in[0], in[1], in[2]}.componentCount() : NAN;
}

void mapEigenvalues(In in, Out out, Random &) {
  if (scaledMapFault(in).empty())
    Adjacency{in[1], in[2], in[3]}.eigenvalues(in[0], out);
  else
    std::ranges::fill(out, NAN);
}

/// (jumps, times, derivatives, origins, tolerance, x, t). The jumps are a matrix with a row for
/// each of the first origins.
void ode(In in, const ModelFunction &function, Out out) {
  const std::size_t rows = in[0].size() / in[5].size();
  const auto computeAt = [&](Values x, double t) {
    function.set(5, x);
    function.set(6, {&t, 1});
    function.compute();
  };
  const auto derivatives = [&](Values x, double t, Out slope) {
    computeAt(x, t);
    for (std::size_t k = 0; k < slope.size(); ++k)
      slope[k] = function.get(2, k);
  };
  const auto jump = [&](std::size_t block, Out x) {
    computeAt(x, in[3][block]);
    for (std::size_t k = 0; k < x.size() && block < rows; ++k)
      x[k] += function.get(0, block + rows * k);
  };
  solveOde({derivatives, jump, in[3]}, in[1], in[4][0], out);
}

/// (function, lower, upper, tolerance, x)
template <auto solver>
void overInterval(In in, const ModelFunction &function, Out out) {
  const auto f = [&](double x) {
    function.set(4, {&x, 1});
    function.compute();
    return function.get(0, 0);
  };
  out[0] = solver(f, in[1][0], in[2][0], in[3][0]);
}

Intrinsic solver(std::string_view name, std::vector<int> ranks, Shape shape,
                 decltype(Intrinsic::solve) solve, std::vector<std::size_t> functionValues,
                 std::size_t firstVariable) {
  return {.name = name,
          .ranks = std::move(ranks),
          .shape = shape,
          .solve = solve,
          .functionValues = std::move(functionValues),
          .firstVariable = firstVariable};
}

Intrinsic scalarDraw(std::string_view name, int arity, decltype(Intrinsic::evaluate) evaluate) {
  return {name, std::vector<int>(arity, 0), Shape::Scalar, true, evaluate};
}

const std::vector<Intrinsic> &intrinsics() {
  constexpr auto kDefinite = [](In) {
    return std::string("is not a symmetric positive definite matrix");
  };
  static const std::vector<Intrinsic> table{
      {"sort", {1}, Shape::LikeFirst, false, sort, pullBackSort},
      {"order", {1}, Shape::LikeFirst, false, order},
      {"logdet",
       {2},
       Shape::Scalar,
       false,
       [](In in, Out out, Random &) { out[0] = logDetDefinite(in[0]); },
       pullBackLogDet<invertDefinite>,
       kDefinite},
      {"inverse",
       {2},
       Shape::LikeFirst,
       false,
       [](In in, Out out, Random &) { invertDefinite(in[0], out); },
       pullBackInverse,
       kDefinite},
      {"log_determinant",
       {2},
       Shape::Scalar,
       false,
       [](In in, Out out, Random &) { out[0] = logDet(in[0]); },
       pullBackLogDet<invert>,
       [](In) { return std::string("has a negative determinant"); }},
      {"invert",
       {2},
       Shape::LikeFirst,
       false,
       [](In in, Out out, Random &) { invert(in[0], out); },
       pullBackInverse,
       [](In) { return std::string("is a singular matrix"); }},
      {"chol",
       {2},
       Shape::LikeFirst,
       false,
       upperCholeskyFactor,
       [](Values, Values result, Values resultAdjoint, Out adjoint) {
         pullBackCholesky(result, resultAdjoint, adjoint);
       },
       kDefinite},
      {"eigensystem",
       {2},
       Shape::Widened,
       false,
       [](In in, Out out, Random &) { symmetricEigensystem(in[0], out); },
       nullptr,
       [](In) { return std::string("is not a symmetric matrix"); }},
      {"cumsum", {1}, Shape::LikeFirst, false, cumulativeSum, pullBackCumulativeSum},
      {"log_subset_total", {1, 0}, Shape::Scalar, false, logSubsetTotal},
      {"mexp",
       {2},
       Shape::LikeFirst,
       false,
       [](In in, Out out, Random &) { matrixExponential(in[0], out); }},
      {"eigen.vals",
       {2},
       Shape::Diagonal,
       false,
       [](In in, Out out, Random &) { symmetricEigenvalues(in[0], out); }},
      {"car_components", {1, 1, 1}, Shape::Scalar, false, countComponents, nullptr, mapFault, 1},
      {"car_eigenvalues",
       {1, 1, 1, 1},
       Shape::LikeFirst,
       false,
       mapEigenvalues,
       nullptr,
       scaledMapFault,
       2},
      // A copy that samplers do not see through.
      {"cut", {0}, Shape::Scalar, false, [](In in, Out out, Random &) { out[0] = in[0][0]; }},
      solver("solve_ode", {1, 1, 1, 0, 0, 1, 0}, Shape::Paths, ode, {2}, 5),
      solver("solve_ode_block", {1, 1, 1, 1, 0, 1, 0}, Shape::Paths, ode, {0, 2}, 5),
      solver("solve_integral", {0, 0, 0, 0, 0}, Shape::Scalar, overInterval<integrate>, {0}, 4),
      solver("solve_solution", {0, 0, 0, 0, 0}, Shape::Scalar, overInterval<findRoot>, {0}, 4),
      scalarDraw("random_uniform", 0, [](In, Out out, Random &r) { out[0] = r.uniform(); }),
      scalarDraw("random_normal", 0, [](In, Out out, Random &r) { out[0] = r.normal(); }),
      scalarDraw("random_gamma", 1,
                 [](In in, Out out, Random &r) { out[0] = drawGamma(r, in[0][0]); }),
      scalarDraw("random_beta", 2,
                 [](In in, Out out, Random &r) { out[0] = drawBeta(r, in[0][0], in[1][0]); }),
      scalarDraw("random_poisson", 1,
                 [](In in, Out out, Random &r) { out[0] = drawPoisson(r, in[0][0]); }),
      scalarDraw("random_binomial", 2,
                 [](In in, Out out, Random &r) { out[0] = drawBinomial(r, in[0][0], in[1][0]); }),
      scalarDraw(
          "random_normal_between", 2,
          [](In in, Out out, Random &r) { out[0] = drawTruncatedNormal(r, in[0][0], in[1][0]); }),
      scalarDraw("random_gamma_between", 3,
                 [](In in, Out out, Random &r) {
                   out[0] = drawTruncatedGamma(r, in[0][0], in[1][0], in[2][0]);
                 }),
      scalarDraw("random_beta_between", 4,
                 [](In in, Out out, Random &r) {
                   out[0] = drawTruncatedBeta(r, in[0][0], in[1][0], in[2][0], in[3][0]);
                 }),
      {"random_subset",
       {1, 0},
       Shape::LikeFirst,
       true,
       [](In in, Out out, Random &r) { drawSubset(r, in[0], in[1][0], out); }},
      {"random_category",
       {1},
       Shape::Scalar,
       true,
       [](In in, Out out, Random &r) {
         const std::size_t category = drawCategory(r, in[0]);
         out[0] = category < in[0].size() ? category + 1.0 : NAN;
       }},
      {"random_dirichlet",
       {1},
       Shape::LikeFirst,
       true,
       [](In in, Out out, Random &r) { drawDirichlet(r, in[0], out); }},
      {"random_multinomial",
       {1, 0},
       Shape::LikeFirst,
       true,
       [](In in, Out out, Random &r) { drawMultinomial(r, in[0], in[1][0], out); }},
      {"random_wishart",
       {2, 0},
       Shape::LikeFirst,
       true,
       [](In in, Out out, Random &r) { drawWishart(r, in[0], in[1][0], out); }},
      {"random_mvnormal",
       {1, 2},
       Shape::LikeFirst,
       true,
       [](In in, Out out, Random &r) {
         drawCentredNormal(r, in[1], out);
         std::ranges::transform(out, in[0], out.begin(), std::plus());
       }},
  };
  return table;
}

constexpr std::size_t kMostOperands = 7;
using Buffers = std::array<std::vector<double>, kMostOperands + 1>;

Out gather(const State &state, std::span<const Cell> cells, Cell shift,
           std::vector<double> &values) {
  values.resize(cells.size());
  std::ranges::transform(cells, values.begin(), [&](Cell cell) { return state[cell + shift]; });
  return values;
}

void scatter(Values values, std::span<const Cell> cells, State &state) {
  for (std::size_t k = 0; k < cells.size(); ++k)
    state[cells[k]] = values[k];
}

thread_local Buffers sharedBuffers;

} // namespace

const Intrinsic *findIntrinsic(std::string_view name) {
  const auto found = std::ranges::find(intrinsics(), name, &Intrinsic::name);
  return found == intrinsics().end() ? nullptr : &*found;
}

void Block::evaluate(State &state, std::size_t instance, const Routine *body) const {
  Buffers own; // a solver's body may call other intrinsics
  Buffers &buffers = intrinsic->solve ? own : sharedBuffers;
  std::array<Values, kMostOperands> all;
  for (std::size_t k = 0; k < operands.size(); ++k)
    all[k] = gather(state, operands[k][instance], 0, buffers[k]);
  const In in = std::span(all).first(operands.size());
  const Out out = gather(state, results[instance], 0, buffers[kMostOperands]);
  if (intrinsic->solve) {
    std::array<std::span<const Cell>, kMostOperands> cells;
    for (std::size_t k = 0; k < operands.size(); ++k)
      cells[k] = operands[k][instance];
    intrinsic->solve(in, {state, *body, cells}, out);
  } else {
    intrinsic->evaluate(in, out, state.random);
  }
  scatter(out, results[instance], state);
}

void Block::pullBack(State &state, std::size_t instance, Cell shift) const {
  Buffers &buffers = sharedBuffers;
  const std::span<const Cell> cells = operands[0][instance];
  const Out adjoint = gather(state, cells, 0, buffers[0]);
  intrinsic->pullBack(gather(state, cells, 0, buffers[1]),
                      gather(state, results[instance], 0, buffers[2]),
                      gather(state, results[instance], shift, buffers[3]), adjoint);
  for (std::size_t k = 0; k < cells.size(); ++k)
    state[cells[k] + shift] += adjoint[k];
}

} // namespace lacewing::runtime
