#include "runtime/math/Ode.h"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

namespace lacewing::runtime {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

// x' = -rate (x - cos t) - sin t stays on cos t, and draws any other start to it.
TEST(Ode, StiffnessCostsFewSteps) {
  const std::vector<double> origins{0};
  const std::vector<double> times{1, 5, 20};
  for (const double rate : {30.0, 1e7}) {
    int evaluations = 0;
    const auto derivatives = [&](OdeSystem::State x, double t, std::span<double> slope) {
      ++evaluations;
      slope[0] = -rate * (x[0] - std::cos(t)) - std::sin(t);
    };
    std::vector<double> solution(3);
    solveOde({derivatives, [](std::size_t, std::span<double> x) { x[0] = 3; }, origins}, times,
             1e-6, solution);
    EXPECT_THAT(solution, Pointwise(DoubleNear(1e-5), {std::cos(1), std::cos(5), std::cos(20)}));
    EXPECT_LT(evaluations, 20'000);
  }
}

TEST(Ode, BlocksHaveTheirOwnSlopesAndJumps) {
  const std::vector<double> origins{0, 1, 2.5};
  const auto derivatives = [](OdeSystem::State, double t, std::span<double> slope) {
    slope[0] = t >= 1 && t < 2.5 ? 2 : 0;
  };
  const auto jump = [](std::size_t, std::span<double> x) { x[0] += 10; };
  std::vector<double> solution(4);
  solveOde({derivatives, jump, origins}, std::vector<double>{0.5, 1, 2, 3}, 1e-3, solution);
  EXPECT_THAT(solution, Pointwise(DoubleNear(1e-12), {10, 20, 22, 33}));
  solveOde({derivatives, jump, origins}, std::vector<double>{0.5, 2, 1, 3}, 1e-3, solution);
  EXPECT_TRUE(std::isnan(solution[2]));
}

} // namespace
} // namespace lacewing::runtime
