#include "runtime/random/Random.h"

#include "runtime/math/Special.h"
#include "test/unit/random/GoodnessOfFit.h"

#include <Random123/philox.h>

#include <set>

namespace lacewing::runtime {
namespace {

TEST(Philox, MatchesRandom123) {
  Random random(1, 0);
  for (int trial = 0; trial < 20; ++trial) {
    PhiloxCounter counter{};
    std::ranges::generate(counter, [&] { return static_cast<std::uint32_t>(random.bits()); });
    const std::uint64_t key = random.bits();
    std::array<std::uint64_t, 2 * kPhiloxBatch> batch{};
    philoxBatch(counter, key, batch);
    for (std::size_t i = 0; i < kPhiloxBatch; ++i, ++counter[0]) {
      const auto reference = r123::Philox4x32()(
          {{counter[0], counter[1], counter[2], counter[3]}},
          {{static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(key >> 32)}});
      const std::array expected{reference[0] | std::uint64_t{reference[1]} << 32,
                                reference[2] | std::uint64_t{reference[3]} << 32};
      std::array<std::uint64_t, 2> block{};
      philoxBlock(counter, key, block);
      EXPECT_EQ(block, expected);
      EXPECT_EQ((std::array{batch[2 * i], batch[2 * i + 1]}), expected);
    }
  }
}

TEST(Random, AStreamDoesNotDependOnEarlierDraws) {
  Random fresh(7, 2), used(7, 2);
  for (int i = 0; i < 101; ++i)
    used.normal();
  fresh.seek(5, 3);
  used.seek(5, 3);
  for (int i = 0; i < 200; ++i)
    ASSERT_EQ(fresh.bits(), used.bits());
}

TEST(Random, StreamsNeverOverlap) {
  std::set<std::uint64_t> seen;
  for (std::uint32_t address = 0; address < 32; ++address) {
    Random random(address & 1, address >> 1 & 1);
    random.seek((address >> 2 & 1) | std::uint64_t{address >> 3 & 1} << 32, address >> 4);
    for (int i = 0; i < 200; ++i)
      ASSERT_TRUE(seen.insert(random.bits()).second);
  }
}

TEST(Random, FirstDrawsOfSuccessiveStreamsAreUniform) {
  Random random(1, 0);
  std::uint64_t iteration = 0;
  const auto firstDraw = [&] {
    random.seek(++iteration, 0);
    return random.uniform();
  };
  EXPECT_TRUE(follows(firstDraw, [](double x) { return x; }));
}

TEST(Random, NormalsAndExponentialsFollowTheirCdfs) {
  Random random(1, 0);
  EXPECT_TRUE(follows([&] { return random.normal(); }, normalCdf, 0, 1'000'000));
  EXPECT_TRUE(
      follows([&] { return random.exponential(); }, [](double x) { return -std::expm1(-x); }));
}

TEST(Random, NormalsHaveTheRightVarianceAndTails) {
  Random random(2, 0);
  std::vector<double> draws(10'000'000);
  random.fillNormal(draws);
  double squares = 0;
  for (const double x : draws)
    squares += x * x;
  EXPECT_NEAR(squares / draws.size(), 1, 4 * std::sqrt(2.0 / draws.size()));
  for (const double edge : {-4.2, -3.7, -3.0, 3.0, 3.7, 4.2}) {
    const double expected = draws.size() * normalCdf(-std::abs(edge));
    const auto beyond = std::ranges::count_if(draws, [=](double x) { return x / edge > 1; });
    EXPECT_NEAR(beyond, expected, 4 * std::sqrt(expected)) << edge;
  }
}

TEST(Random, FillNormalEqualsSingleDraws) {
  Random bulk(3, 1), single(3, 1);
  for (const std::size_t count : {0, 1, 5, 1000}) {
    std::vector<double> draws(count);
    bulk.fillNormal(draws);
    for (const double draw : draws)
      ASSERT_EQ(draw, single.normal());
  }
}

} // namespace
} // namespace lacewing::runtime
