#include "compiler/codegen/Jit.h"

#include "compiler/codegen/LoopEmitter.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <utility>

namespace lacewing {
namespace {

void orThrow(llvm::Error error) {
  if (error)
    throw std::runtime_error("the JIT failed: " + llvm::toString(std::move(error)));
}

template <class Value>
Value orThrow(llvm::Expected<Value> result) {
  orThrow(result.takeError());
  return std::move(*result);
}

int lanesOf(InstructionSet set) {
  const auto allows = [&](InstructionSet wanted) {
    return set == wanted || (set == InstructionSet::Host && hostSupports(wanted));
  };
  if (allows(InstructionSet::Avx512))
    return 8;
  return allows(InstructionSet::Avx2) ? 4 : 2;
}

llvm::orc::JITTargetMachineBuilder machineFor(InstructionSet set) {
  [[maybe_unused]] static const bool ready =
      !llvm::InitializeNativeTarget() && !llvm::InitializeNativeTargetAsmPrinter();
  auto machine = orThrow(llvm::orc::JITTargetMachineBuilder::detectHost());
  if (set != InstructionSet::Host) {
    constexpr std::array kLevels{"", "x86-64", "x86-64-v3", "x86-64-v4"};
    machine.setCPU(kLevels.at(static_cast<std::size_t>(set)));
    machine.getFeatures() = llvm::SubtargetFeatures();
  }
  // Loops are emitted already vectorised, hoisted and free of repeats, so no IR pass runs.
  machine.setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
  return machine;
}

} // namespace

bool hostSupports(InstructionSet set) {
  if (set == InstructionSet::Avx512)
    return __builtin_cpu_supports("x86-64-v4") != 0;
  return set != InstructionSet::Avx2 || __builtin_cpu_supports("x86-64-v3") != 0;
}

struct Jit::Engine {
  Engine(llvm::orc::JITTargetMachineBuilder target, VectorUnit vectors)
      : machine(std::move(target)), unit(vectors) {}

  llvm::orc::JITTargetMachineBuilder machine;
  VectorUnit unit;
  llvm::orc::ThreadSafeContext context{std::make_unique<llvm::LLVMContext>()};
  std::unique_ptr<llvm::Module> module = newModule();
  std::vector<std::pair<std::string, std::shared_ptr<runtime::Kernel>>> pending;
  int kernelCount = 0;
  Externals externals;
  std::vector<ir::Expr> columns;
  std::unique_ptr<llvm::orc::LLJIT> jit;

  std::unique_ptr<llvm::Module> newModule() {
    return std::make_unique<llvm::Module>("kernels", *context.getContext());
  }
};

Jit::Jit(JitOptions options) {
  const int native = lanesOf(options.instructions);
  engine = std::make_unique<Engine>(machineFor(options.instructions),
                                    VectorUnit{native, options.lanes > 0 ? options.lanes : native});
}

Jit::~Jit() = default;

std::shared_ptr<const runtime::Kernel> Jit::translate(const ir::Loop &loop) {
  const std::string name = "kernel" + std::to_string(engine->kernelCount++);
  std::ranges::move(emitLoop(*engine->module, name, loop, engine->unit, engine->externals),
                    std::back_inserter(engine->columns));
  return engine->pending.emplace_back(name, std::make_shared<runtime::Kernel>()).second;
}

void Jit::finish() {
  if (engine->pending.empty())
    return;
  if (llvm::verifyModule(*engine->module, &llvm::errs()))
    throw std::logic_error("generated code is malformed");
  if (!engine->jit)
    engine->jit = orThrow(llvm::orc::LLJITBuilder()
                              .setJITTargetMachineBuilder(engine->machine)
                              .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                              .create());
  llvm::orc::LLJIT &jit = *engine->jit;
  llvm::orc::JITDylib &library = jit.getMainJITDylib();
  llvm::orc::SymbolMap symbols;
  for (auto &[name, address] : engine->externals)
    if (address)
      symbols[jit.mangleAndIntern(name)] = {
          llvm::orc::ExecutorAddr::fromPtr(std::exchange(address, nullptr)),
          llvm::JITSymbolFlags::Callable};
  orThrow(library.define(llvm::orc::absoluteSymbols(std::move(symbols))));
  orThrow(jit.addIRModule({std::exchange(engine->module, engine->newModule()), engine->context}));
  for (const auto &[name, kernel] : std::exchange(engine->pending, {}))
    kernel->native = orThrow(jit.lookup(name)).toPtr<runtime::Kernel::Native>();
}

std::string Jit::llvmText() const {
  std::string text;
  llvm::raw_string_ostream(text) << *engine->module;
  return text;
}

std::string Jit::assemblyText() const {
  const std::unique_ptr<llvm::TargetMachine> target =
      orThrow(engine->machine.setRelocationModel(llvm::Reloc::PIC_)
                  .setCodeModel(llvm::CodeModel::Small)
                  .createTargetMachine());
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(*engine->module);
  copy->setDataLayout(target->createDataLayout());
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager passes;
  target->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
  passes.run(*copy);
  return std::string(text);
}

} // namespace lacewing
