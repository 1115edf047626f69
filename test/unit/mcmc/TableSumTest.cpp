#include "runtime/mcmc/TableSum.h"

#include "test/unit/random/GoodnessOfFit.h"

#include <boost/math/distributions/poisson.hpp>

namespace lacewing::runtime {
namespace {

TEST(DiscreteForest, MatchesEnumerationWhereWeightsDifferByMoreThanADoubleHolds) {
  // Two leaves of two states under a root of three.
  DiscreteForest forest;
  forest.layers = {{2, 2, 3, 0, 4, {16, 16}, {1, 1}}, {1, 3, 0, 16, 16, {}, {}, {1}}};
  Random random(1, 0);
  std::vector<double> logs(19);
  random.fillNormal(logs);
  logs[5] = -INFINITY;
  logs[0] += 900;
  for (const int entry : {4, 8, 12})
    logs[entry] -= 900;

  double total = 0;
  std::vector<double> shares(logs.size());
  for (int root = 0; root < 3; ++root)
    for (int both = 0; both < 4; ++both) {
      const int left = 2 * (both % 2);
      const int right = 2 * (both / 2) + 1;
      const std::array entries{16 + root, left, right, 4 + 4 * root + left, 4 + 4 * root + right};
      double logWeight = 0;
      for (const int entry : entries)
        logWeight += logs[entry];
      total += std::exp(logWeight);
      for (const int entry : entries)
        shares[entry] += std::exp(logWeight);
    }
  EXPECT_NEAR(forest.sum(logs.data()), std::log(total), 1e-10);
  for (std::size_t entry = 0; entry < logs.size(); ++entry)
    EXPECT_NEAR(logs[entry], shares[entry] / total, 1e-10) << entry;
}

TEST(CountSeries, SumsAndDrawsPoissonWeights) {
  const CountSeries series({{0, 0, INFINITY, {}, {{1, 1}}}});
  for (const double mean : {0.01, 3.0, 900.0}) {
    double slope = std::log(mean);
    State state({}, 1, {3, 0});
    const auto draw = [&] {
      series.draw(&slope, state);
      return state[0];
    };
    const auto cdf = [&](double n) {
      return n < 0 ? 0 : boost::math::cdf(boost::math::poisson(mean), n);
    };
    EXPECT_TRUE(follows(draw, cdf, 1, 10'000)) << mean;
    EXPECT_NEAR(series.sum(&slope), mean, 1e-11 * (1 + mean));
    EXPECT_NEAR(slope, mean, 1e-11 * (1 + mean));
  }
}

} // namespace
} // namespace lacewing::runtime
