// check_kernels MODEL DATA MONITORS
//
// Fails unless native code equals the interpreter on the model: in the log density, in the
// gradients and in the first moves; and unless each sampler's caches are sound. Prints the
// parameters and the log density at a few random states, as one JSON object to a line, for
// comparison with another implementation.

#include "compiler/codegen/Assemble.h"
#include "compiler/codegen/GradientKernels.h"
#include "compiler/codegen/Jit.h"
#include "compiler/driver/Monitors.h"
#include "compiler/driver/Pipeline.h"
#include "compiler/driver/Starts.h"
#include "compiler/syntax/Parse.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace lacewing {
namespace {

using Values = std::vector<double>;

constexpr std::uint32_t kStates = 3;

void expectClose(std::string_view what, const Values &found, const Values &expected,
                 double tolerance) {
  for (std::size_t k = 0; k < expected.size(); ++k)
    if (found.at(k) != expected[k] &&
        !(std::abs(found[k] - expected[k]) <= tolerance * (1 + std::abs(expected[k]))))
      throw std::runtime_error(
          fmt::format("{}: number {} is {} and should be {}", what, k, found[k], expected[k]));
}

void compareBackends(std::string_view what, const Dependence &dependence, double tolerance,
                     const std::function<Values(Workshop &)> &measure) {
  Jit jit;
  ir::Interpreter interpreter;
  Workshop native(dependence, jit);
  Workshop interpreted(dependence, interpreter);
  expectClose(what, measure(native), measure(interpreted), tolerance);
}

/// Nothing more can be built in the workshop after this.
runtime::State randomState(const Workshop &workshop, std::uint32_t number) {
  workshop.backend.finish();
  return Starts(workshop.dependence).find(workshop.memorySize(), {1, number}, {}, true);
}

Values logDensities(Workshop &workshop) {
  const ir::Program &program = workshop.program;
  const runtime::Routine refresh = workshop.compile(workshop.dependence.stored);
  const runtime::Total total = workshop.total(program.densities);
  Values found;
  for (std::uint32_t number = 0; number < kStates; ++number) {
    runtime::State state = randomState(workshop, number);
    refresh.run(state);
    found.push_back(total.evaluate(state) + program.logConstant);
    std::string line;
    for (const ir::Unknown &unknown : program.unknowns)
      for (const ir::Cell cell : unknown.members.cells)
        line += fmt::format(R"("{}": {}, )", program.cellName(cell), state[cell]);
    fmt::print(R"({{{}"log density": {}}}{})", line, found.back(), '\n');
  }
  return found;
}

/// Also checks the gradient against a difference of the density, along one direction.
Values gradients(Workshop &workshop, const Step &step) {
  const runtime::GradientModel model =
      buildGradient(workshop, {step.unknowns, step.summation, step.rescaled});
  Values found;
  for (std::uint32_t number = 0; number < kStates; ++number) {
    runtime::State state = randomState(workshop, number);
    runtime::ModelTarget target(model, state);
    Values position(target.dimension());
    Values gradient(position.size());
    model.coordinates.read(state, position);
    found.push_back(target.evaluate(position, gradient));
    std::ranges::copy(gradient, std::back_inserter(found));

    constexpr double kStep = 1e-6;
    Values above = position;
    Values below = position;
    double slope = 0;
    for (std::size_t k = 0; k < position.size(); ++k) {
      const double direction = state.random.normal();
      above[k] += kStep * direction;
      below[k] -= kStep * direction;
      slope += direction * gradient[k];
    }
    const double high = target.evaluate(above, gradient);
    const double low = target.evaluate(below, gradient);
    if (std::isfinite(high - low))
      expectClose("the slope", {slope}, {(high - low) / (2 * kStep)}, 1e-4 + 1e-8 * std::abs(high));
  }
  return found;
}

Values firstDraws(Workshop &workshop, const Plan &plan, const std::vector<ir::Cell> &monitored) {
  const runtime::ChainModel model = assembleChain(workshop, plan, monitored);
  std::vector<runtime::State> starts;
  starts.push_back(randomState(workshop, 0));
  const runtime::Watch watch;
  const runtime::Pauses pauses;
  runtime::Chains chains(model, std::move(starts), 1, watch, pauses);
  chains.draw(2, "drawing");
  Values found;
  found.reserve(monitored.size());
  for (const ir::Cell cell : monitored)
    found.push_back(chains.cells(0)[cell]);
  return found;
}

/// A sampler's move from a state must not depend on where it was before, as it would if it kept a
/// density or a gradient that another sampler's move has made stale.
void checkCaches(const Dependence &dependence, const Plan &plan) {
  Jit jit;
  Workshop workshop(dependence, jit);
  const runtime::ChainModel model = assembleChain(workshop, plan, {});
  const runtime::State elsewhere = randomState(workshop, 1);
  for (const runtime::SamplerFactory &make : model.samplers) {
    const auto moveAfter = [&](int earlierMoves) {
      runtime::State state = randomState(workshop, 0);
      const std::unique_ptr<runtime::Sampler> sampler = make(state);
      for (int move = 0; move < earlierMoves; ++move)
        sampler->step();
      std::ranges::copy(elsewhere.cells(), state.memory());
      ++state.moves;
      state.random.seek(1, 0);
      sampler->step();
      Values found;
      for (const ir::Unknown &unknown : dependence.program.unknowns)
        for (const ir::Cell cell : unknown.members.cells)
          found.push_back(state[cell]);
      return found;
    };
    expectClose("a move after other moves", moveAfter(4), moveAfter(1), 1e-9);
  }
}

void check(const char *modelPath, const char *dataPath, const char *monitors) {
  Warnings warnings;
  Dataset data;
  readData(readSource(dataPath), data, warnings);
  ir::Program program =
      compileProgram(parseModel(readSource(modelPath)), data, {Dialect::Jags}, warnings);
  compareBackends("the log density", Dependence(program), 1e-10, logDensities);

  const std::vector<ir::Cell> monitored = namedMonitors(program, monitors);
  const Dependence dependence(specialiseProgram(program, monitored));
  for (const Route route : {Route::Whitened, Route::InTurn}) {
    const Plan plan = makePlan(dependence, {.method = Method::Mcmc, .route = route});
    for (const Step &step : plan.steps)
      if (step.kind == SamplerKind::Whitened || step.kind == SamplerKind::Nuts)
        compareBackends("the gradient", dependence, 1e-8,
                        [&](Workshop &workshop) { return gradients(workshop, step); });
  }
  checkCaches(dependence, makePlan(dependence, {.method = Method::Mcmc, .route = Route::InTurn}));
  // Trajectories magnify rounding, but steps without them must give the same draws.
  const Plan plan = makePlan(dependence, {.method = Method::Mcmc, .route = Route::Stepwise});
  compareBackends("the first draws", dependence, 1e-6,
                  [&](Workshop &workshop) { return firstDraws(workshop, plan, monitored); });
}

} // namespace
} // namespace lacewing

int main(int count, char **arguments) {
  try {
    if (count != 4)
      throw std::runtime_error("usage: check_kernels MODEL DATA MONITORS");
    lacewing::check(arguments[1], arguments[2], arguments[3]);
    return 0;
  } catch (const std::exception &error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
