#include "runtime/model/Intrinsics.h"

#include "runtime/math/Adjacency.h"
#include "runtime/math/Matrix.h"
#include "runtime/math/Solvers.h"
#include "runtime/random/Variates.h"

#include <array>
#include <cmath>
#include <numeric>

namespace lacewing::runtime {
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

/// d log det X = tr(X⁻¹ dX)
void pullBackLogDet(Values operand, Values, Values resultAdjoint, Out adjoint) {
  invertDefinite(operand, adjoint);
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

/// (start, times, derivatives, origin, tolerance, x, t)
void ode(In in, const Intrinsic::Function &function, Out out) {
  if (in[2].size() != in[0].size() || in[5].size() != in[0].size()) {
    std::ranges::fill(out, NAN);
    return;
  }
  solveOde(
      [&](Values x, double t, Out slope) {
        std::ranges::copy(function(std::array{x, Values(&t, 1)}), slope.begin());
      },
      in[0], in[3][0], in[1], in[4][0], out);
}

/// (function, lower, upper, tolerance, x)
template <auto solver>
void overInterval(In in, const Intrinsic::Function &function, Out out) {
  out[0] = solver([&](double x) { return function(std::array{Values(&x, 1)})[0]; }, in[1][0],
                  in[2][0], in[3][0]);
}

Intrinsic solver(std::string_view name, std::vector<int> ranks, Shape shape,
                 decltype(Intrinsic::solve) solve, std::size_t functionValues,
                 std::size_t firstVariable) {
  return {.name = name,
          .ranks = std::move(ranks),
          .shape = shape,
          .solve = solve,
          .functionValues = functionValues,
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
       pullBackLogDet,
       kDefinite},
      {"inverse",
       {2},
       Shape::LikeFirst,
       false,
       [](In in, Out out, Random &) { invertDefinite(in[0], out); },
       pullBackInverse,
       kDefinite},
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
      solver("solve_ode", {1, 1, 1, 0, 0, 1, 0}, Shape::Paths, ode, 2, 5),
      solver("solve_integral", {0, 0, 0, 0, 0}, Shape::Scalar, overInterval<integrate>, 0, 4),
      solver("solve_solution", {0, 0, 0, 0, 0}, Shape::Scalar, overInterval<findRoot>, 0, 4),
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
using Buffers = std::array<std::vector<double>, kMostOperands + 2>;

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
    const auto function = [&](In variables) {
      for (std::size_t k = 0; k < variables.size(); ++k)
        scatter(variables[k], operands[intrinsic->firstVariable + k][instance], state);
      body->run(state);
      return Values(
          gather(state, operands[intrinsic->functionValues][instance], 0, buffers.back()));
    };
    intrinsic->solve(in, function, out);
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
