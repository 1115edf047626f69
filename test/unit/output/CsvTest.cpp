#include "runtime/output/Csv.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <sstream>
#include <vector>

namespace lacewing::runtime {
namespace {

class Csv : public testing::Test {
protected:
  void TearDown() override { std::filesystem::remove(path); }

  void writeColumn(const std::vector<double> &draws) const {
    writeChainCsv(path, std::vector<std::string>{"x"}, std::vector<std::span<const double>>{draws});
  }
  [[nodiscard]] std::string contents() const {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
  }
  void expectFailureToWrite(std::size_t draws) const {
    EXPECT_THAT([&] { writeColumn(std::vector(draws, 0.5)); },
                testing::ThrowsMessage<std::system_error>(testing::HasSubstr(path.string())));
  }

  std::filesystem::path path = testing::TempDir() + "lacewing-" + std::to_string(::getpid());
};

TEST_F(Csv, SummaryLeavesUndefinedFieldsEmpty) {
  writeSummaryCsv(path, std::vector<NamedSummary>{{"tau.nu", {0.1, 2, -3, 4, 5, 0.25, 900, 800, 1}},
                                                  {"b[1,2]", {1e-20, 2, 3, 4, 5}}});
  EXPECT_EQ(contents(), "variable,mean,sd,q2.5,q50,q97.5,mcse_mean,ess_bulk,ess_tail,rhat\n"
                        "tau.nu,0.1,2,-3,4,5,0.25,900,800,1\n"
                        "\"b[1,2]\",1e-20,2,3,4,5,,,,\n");
}

TEST_F(Csv, ChainHasARowForEachDraw) {
  const std::vector<double> first{1.5, -kInfinity}, second{kNaN, 7};
  writeChainCsv(path, std::vector<std::string>{"a[1]", "say \"b\""},
                std::vector<std::span<const double>>{first, second});
  EXPECT_EQ(contents(), "a[1],\"say \"\"b\"\"\"\n1.5,NaN\n-Inf,7\n");
}

TEST_F(Csv, NumbersReadBackExactly) {
  std::vector<double> draws;
  for (int i = -7000; i < 7000; ++i)
    draws.push_back(-std::exp(i / 10.0));
  writeColumn(draws);
  std::istringstream text(contents().substr(2));
  for (const double draw : draws) {
    double read = 0;
    text >> read;
    ASSERT_EQ(read, draw);
  }
}

TEST_F(Csv, AFailedOpenNamesTheFile) {
  path /= "chain-1.csv";
  expectFailureToWrite(1);
}

TEST_F(Csv, AFailedWriteOrCloseNamesTheFile) {
  // A limit on the size of files stands in for a full disk.
  rlimit original{};
  ::getrlimit(RLIMIT_FSIZE, &original);
  const rlimit tiny{4, original.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tiny);
  expectFailureToWrite(10);
  expectFailureToWrite(100'000);
  ::setrlimit(RLIMIT_FSIZE, &original);
  std::signal(SIGXFSZ, handler);
}

} // namespace
} // namespace lacewing::runtime
