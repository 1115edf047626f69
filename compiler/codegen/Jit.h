#pragma once
#include "compiler/ir/Loop.h"

#include <string>

namespace lacewing {

enum class InstructionSet { Host, Baseline, Avx2, Avx512 };

/// Whether this processor can run code for `set`.
[[nodiscard]] bool hostSupports(InstructionSet set);

struct JitOptions {
  InstructionSet instructions = InstructionSet::Host;
  /// Doubles in a vector; 0 for what the instructions hold. LLVM splits wider vectors, so any
  /// processor can run the loops that another would get.
  int lanes = 0;
};

/// Compiles loops to native code with LLVM's ORC. The code lives as long as this does.
class Jit final : public ir::Backend {
public:
  explicit Jit(JitOptions options = {});
  ~Jit() override;

  void finish() override;

  /// The kernels that are not yet finished.
  [[nodiscard]] std::string llvmText() const;
  [[nodiscard]] std::string assemblyText() const;

private:
  std::shared_ptr<const runtime::Kernel> translate(const ir::Loop &loop) override;

  struct Engine;
  std::unique_ptr<Engine> engine;
};

} // namespace lacewing
