#include "compiler/ir/Verifier.h"

#include "test/unit/ir/Compiling.h"

#include <gmock/gmock.h>

namespace lacewing::test {
namespace {

using namespace ir;

class Verifier : public testing::Test {
protected:
  void expectRefusal(const std::string &reason) const {
    EXPECT_THAT([&] { verify(program); },
                testing::ThrowsMessage<std::logic_error>(testing::HasSubstr(reason)));
  }

  Program program = compile(R"(for (i in 1:3) {
                                 b[i] ~ dnorm(0, 2)
                                 mu[i] <- exp(b[i])
                                 y[i] ~ dpois(mu[i])
                               })",
                            {{{"y", vectorOf({4, 0, 7})}}});
  Density &density = program.densities.at(0);
  Computation &computation = program.computations.back();
};

TEST_F(Verifier, AcceptsACompiledProgram) { EXPECT_NO_THROW(verify(program)); }

TEST_F(Verifier, RefusesAnUnboundExpression) {
  density.value = counter(0);
  expectRefusal("not bound");
}

TEST_F(Verifier, RefusesAColumnOfTheWrongLength) {
  density.value = column(Values{1.5, 2.5});
  expectRefusal("wrong length");
}

TEST_F(Verifier, RefusesAnEmptyPlate) {
  density.count = 0;
  expectRefusal("empty");
}

TEST_F(Verifier, RefusesAccessesOutsideMemory) {
  const Expr last = program.cellCount() - 1;
  const auto candidates = std::make_shared<std::vector<std::int32_t>>(std::vector{0, 1});
  for (const Expr &access : {load(last + 1.0), load(-1.0), load(last, load(0.0), candidates)}) {
    density.value = access;
    expectRefusal("leaves memory");
  }
}

TEST_F(Verifier, RefusesAnAddressThatIsNotKnown) {
  density.value = load(load(0.0));
  expectRefusal("not a known whole number");
  density.value = load(0.0, load(0.0), nullptr);
  expectRefusal("no candidates");
}

TEST_F(Verifier, RefusesACellThatIsComputedTwice) {
  computation.target = computation.target.at(0);
  expectRefusal("computed twice");
}

TEST_F(Verifier, RefusesToOverwriteData) {
  program.roles[computation.target.wholeAt(1)] = Role::Data;
  expectRefusal("data are overwritten");
}

TEST_F(Verifier, RefusesAnUnknownThatIsNoParameter) {
  program.unknowns[0].members.cells[0] = computation.target.wholeAt(0);
  expectRefusal("no parameter");
}

} // namespace
} // namespace lacewing::test
