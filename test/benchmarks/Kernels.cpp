// Times generated code and the compiler. docs/performance.md gives the results.
#include "compiler/codegen/Assemble.h"
#include "compiler/codegen/GradientKernels.h"
#include "compiler/codegen/InlaKernels.h"
#include "compiler/codegen/Jit.h"
#include "compiler/driver/Analysed.h"
#include "compiler/driver/Pipeline.h"
#include "compiler/syntax/Parse.h"
#include "test/benchmarks/ByHand.h"
#include "test/benchmarks/Models.h"

#include <benchmark/benchmark.h>

#include <algorithm>

namespace {
std::int64_t allocations = 0;
}

// Counts allocations, by the linker's --wrap.
extern "C" void *__real__Znwm(std::size_t size);
extern "C" void *__wrap__Znwm(std::size_t size) {
  ++allocations;
  return __real__Znwm(size);
}

namespace lacewing::benchmarks {
namespace {

using MakeCase = Case (*)(int);

ir::Program compile(const Case &example) {
  Warnings warnings;
  return compileProgram(parseModel(makeSource("model.bug", example.model)), example.data, {},
                        warnings);
}

/// One log density and gradient, through the interface that NUTS calls.
void gradient(benchmark::State &timer, MakeCase makeCase) {
  const ir::Program program = compile(makeCase(static_cast<int>(timer.range())));
  const Dependence dependence(program);
  Jit jit;
  Workshop workshop(dependence, jit);
  const Plan plan = makePlan(dependence, {Method::Mcmc});
  const runtime::GradientModel model = buildGradient(workshop, {plan.steps.at(0).unknowns, {}, {}});
  jit.finish();
  runtime::State state(program.values, workshop.memorySize(), {1, 0});
  runtime::ModelTarget target(model, state);
  std::vector<double> position(target.dimension());
  std::vector<double> slope(target.dimension());
  std::ranges::generate(position, [&] { return 0.2 * state.random.normal(); });
  std::int64_t allocated = 0;
  for ([[maybe_unused]] auto iteration : timer) {
    const std::int64_t before = allocations;
    benchmark::DoNotOptimize(target.evaluate(position, slope));
    allocated += allocations - before;
  }
  timer.counters["allocations"] = static_cast<double>(allocated);
}

/// What an expert would write for the same Poisson kernel, as a yardstick on this processor.
void byHand(benchmark::State &timer) {
  if (!hostSupports(InstructionSet::Avx2)) {
    timer.SkipWithError("needs AVX2");
    return;
  }
  const Case example = poissonIid(static_cast<int>(timer.range()));
  const std::vector<double> &counts = example.data.arrays.at("y").values;
  const std::vector<std::int32_t> y(counts.begin(), counts.end());
  std::vector<double> position(counts.size() + 3, 0.1);
  std::vector<double> slope(position.size());
  for ([[maybe_unused]] auto iteration : timer)
    benchmark::DoNotOptimize(poissonByHand(example.data.arrays.at("x").values, y, position, slope));
}

/// From the model's text and data in memory to kernels that can run.
void toKernels(benchmark::State &timer, MakeCase makeCase, Method method) {
  const Case example = makeCase(static_cast<int>(timer.range()));
  std::size_t instructions = 0;
  for ([[maybe_unused]] auto iteration : timer) {
    ir::Program program = compile(example);
    const Analysed analysed(program, {});
    const Plan plan = makePlan(analysed.dependence, {method});
    Jit jit;
    Workshop workshop(analysed.dependence, jit);
    if (method == Method::Inla)
      benchmark::DoNotOptimize(
          assembleInla(workshop, std::get<LatentField>(plan.inla), analysed.monitored));
    else
      benchmark::DoNotOptimize(assembleChain(workshop, plan, analysed.monitored));
    timer.PauseTiming();
    instructions = std::ranges::count(jit.llvmText(), '\n');
    timer.ResumeTiming();
    jit.finish();
  }
  timer.counters["llvm_lines"] = static_cast<double>(instructions);
}

void binding(benchmark::State &timer, MakeCase makeCase) {
  const Case example = makeCase(static_cast<int>(timer.range()));
  for ([[maybe_unused]] auto iteration : timer)
    benchmark::DoNotOptimize(compile(example));
}

constexpr auto kMicroseconds = benchmark::kMicrosecond;
constexpr auto kMilliseconds = benchmark::kMillisecond;
BENCHMARK_CAPTURE(gradient, logistic, logistic)->Arg(10'000)->Unit(kMicroseconds);
BENCHMARK_CAPTURE(gradient, poisson_iid, poissonIid)->Arg(5'000)->Unit(kMicroseconds);
BENCHMARK(byHand)->Name("gradient/poisson_iid_by_hand")->Arg(5'000)->Unit(kMicroseconds);
BENCHMARK_CAPTURE(gradient, crossed, crossed)->Arg(20'000)->Unit(kMicroseconds);
BENCHMARK_CAPTURE(toKernels, logistic_mcmc, logistic, Method::Mcmc)
    ->Arg(10'000)
    ->Unit(kMilliseconds);
BENCHMARK_CAPTURE(toKernels, logistic_inla, logistic, Method::Inla)
    ->Arg(10'000)
    ->Unit(kMilliseconds);
BENCHMARK_CAPTURE(toKernels, poisson_iid_mcmc, poissonIid, Method::Mcmc)
    ->Arg(5'000)
    ->Arg(1'000'000)
    ->Unit(kMilliseconds);
BENCHMARK_CAPTURE(toKernels, poisson_iid_inla, poissonIid, Method::Inla)
    ->Arg(5'000)
    ->Arg(1'000'000)
    ->Unit(kMilliseconds);
BENCHMARK_CAPTURE(toKernels, crossed_mcmc, crossed, Method::Mcmc)->Arg(20'000)->Unit(kMilliseconds);
BENCHMARK_CAPTURE(toKernels, crossed_inla, crossed, Method::Inla)->Arg(20'000)->Unit(kMilliseconds);
BENCHMARK_CAPTURE(binding, poisson_iid, poissonIid)->Arg(1'000'000)->Unit(kMilliseconds);

} // namespace
} // namespace lacewing::benchmarks

BENCHMARK_MAIN();
