#include "runtime/model/Intrinsics.h"

#include "runtime/math/Matrix.h"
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

Intrinsic scalarDraw(std::string_view name, int arity, decltype(Intrinsic::evaluate) evaluate) {
  return {name, std::vector<int>(arity, 0), Shape::Scalar, true, evaluate};
}

const std::vector<Intrinsic> &intrinsics() {
  constexpr std::string_view kDefinite = "is not a symmetric positive definite matrix";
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

constexpr std::size_t kMostOperands = 2;

/// The values of `cells`, in one of the thread's buffers.
Out gather(const State &state, std::span<const Cell> cells, Cell shift, std::size_t buffer) {
  thread_local std::array<std::vector<double>, kMostOperands + 2> buffers;
  std::vector<double> &values = buffers[buffer];
  values.resize(cells.size());
  std::ranges::transform(cells, values.begin(), [&](Cell cell) { return state[cell + shift]; });
  return values;
}

} // namespace

const Intrinsic *findIntrinsic(std::string_view name) {
  const auto found = std::ranges::find(intrinsics(), name, &Intrinsic::name);
  return found == intrinsics().end() ? nullptr : &*found;
}

void Block::evaluate(State &state, std::size_t instance) const {
  std::array<Values, kMostOperands> in;
  for (std::size_t k = 0; k < operands.size(); ++k)
    in[k] = gather(state, operands[k][instance], 0, k);
  const std::span<const Cell> cells = results[instance];
  const Out out = gather(state, cells, 0, kMostOperands);
  intrinsic->evaluate(std::span(in).first(operands.size()), out, state.random);
  for (std::size_t k = 0; k < cells.size(); ++k)
    state[cells[k]] = out[k];
}

void Block::pullBack(State &state, std::size_t instance, Cell shift) const {
  const std::span<const Cell> cells = operands[0][instance];
  const Out adjoint = gather(state, cells, 0, 0);
  intrinsic->pullBack(gather(state, cells, 0, 1), gather(state, results[instance], 0, 2),
                      gather(state, results[instance], shift, 3), adjoint);
  for (std::size_t k = 0; k < cells.size(); ++k)
    state[cells[k] + shift] += adjoint[k];
}

} // namespace lacewing::runtime
