#include "runtime/mcmc/ScaleProposal.h"
#include "runtime/mcmc/SparseHessian.h"
#include "test/unit/random/GoodnessOfFit.h"

namespace lacewing::runtime {
namespace {

/// -x' Q x / 2, for Q given by the slots of a pattern.
class SparseQuadratic final : public Target {
public:
  SparseQuadratic(const SparsePattern &shape, Random &random)
      : pattern(shape), values(shape.slotCount()) {
    for (const auto &[i, j] : pattern.entries())
      values[pattern.slot(i, j)] = random.normal();
  }
  [[nodiscard]] std::size_t dimension() const override { return pattern.size(); }
  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    std::ranges::fill(gradient, 0);
    for (const auto &[i, j] : pattern.entries()) {
      gradient[i] -= values[pattern.slot(i, j)] * x[j];
      gradient[j] -= i == j ? 0 : values[pattern.slot(i, j)] * x[i];
    }
    return 0;
  }

  const SparsePattern &pattern;
  std::vector<double> values;
};

TEST(SparseHessian, RecoversEveryEntryOfRandomPatterns) {
  Random random(1, 0);
  for (const int size : {1, 7, 60}) {
    std::vector<SparsePattern::Entry> entries;
    for (int k = 0; k < 2 * size; ++k)
      entries.emplace_back(random.bits() % size,
                           random.bits() % (k % 2 == 0 ? size : std::min(size, 3)));
    const SparsePattern pattern(size, entries);
    SparseQuadratic target(pattern, random);
    std::vector<double> x(size), gradient(size), found(pattern.slotCount());
    random.fillNormal(x);
    target.evaluate(x, gradient);
    ASSERT_TRUE(
        SparseHessian(pattern).evaluate(target, x, gradient, std::vector<double>(size, 1), found));
    for (const auto &[i, j] : pattern.entries())
      EXPECT_NEAR(found[pattern.slot(i, j)], target.values[pattern.slot(i, j)], 1e-7);
  }
}

TEST(SparseHessian, AnArrowTakesAsManyGradientsAsItIsWide) {
  std::vector<SparsePattern::Entry> entries{{0, 1}};
  for (int k = 2; k < 500; ++k)
    entries.insert(entries.end(), {{0, k}, {1, k}});
  EXPECT_EQ(SparseHessian(SparsePattern(500, entries)).colourCount(), 3);
}

TEST(ScaleProposal, DrawsFollowItsOwnDensityOverBothModes) {
  const auto target = [](std::span<const double> x) {
    return std::log(std::exp(2 * x[0] - std::exp(x[0])) +
                    0.3 * std::exp(-2 * std::pow(x[0] - 9, 2)));
  };
  ScaleProposal proposal;
  proposal.findModes(target, std::vector{0.0}, true);
  proposal.takeProfiles(target);
  proposal.spreadAround({{-3}, {12}});
  constexpr double kFirst = -400;
  constexpr double kSpacing = 0.004;
  std::vector<double> masses{0};
  for (int k = 0; k < 200'000; ++k)
    masses.push_back(masses.back() + kSpacing * std::exp(proposal.logDensity(
                                                    std::vector{kFirst + (k + 0.5) * kSpacing})));
  const auto cdf = [&](double x) {
    return masses.at(std::lround((x - kFirst) / kSpacing)) / masses.back();
  };
  Random random(2, 0);
  const auto draw = [&] {
    double x = 0;
    proposal.draw(random, {&x, 1});
    return x;
  };
  EXPECT_TRUE(follows(draw, cdf));
  EXPECT_NEAR(cdf(5), 0.5, 0.02);
}

} // namespace
} // namespace lacewing::runtime
