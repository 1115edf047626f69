#pragma once
#include "compiler/codegen/Jit.h"

#include <gtest/gtest.h>

namespace lacewing::test {

struct Target {
  std::string name;
  JitOptions options;

  friend std::ostream &operator<<(std::ostream &out, const Target &target) {
    return out << target.name;
  }
};

/// The last runs the loops of AVX-512 on a processor that lacks it.
inline auto allTargets() {
  return testing::Values(
      Target{"Baseline", {InstructionSet::Baseline}}, Target{"Avx2", {InstructionSet::Avx2}},
      Target{"Avx512", {InstructionSet::Avx512}}, Target{"EightLanes", {InstructionSet::Host, 8}});
}

class OnEachTarget : public testing::TestWithParam<Target> {
protected:
  void SetUp() override {
    if (!hostSupports(GetParam().options.instructions))
      GTEST_SKIP() << "this processor cannot run " << GetParam();
  }

  Jit jit{GetParam().options};
};

} // namespace lacewing::test
