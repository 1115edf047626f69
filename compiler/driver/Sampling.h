#pragma once
#include "compiler/codegen/Workshop.h"
#include "compiler/driver/Analysed.h"
#include "runtime/mcmc/Convergence.h"

namespace lacewing {

/// Enough for the diagnostics themselves to be believed.
inline constexpr double kEssOfFixedRun = 400;

/// The chains of one plan, from their compilation to their verdict.
class Sampling {
public:
  /// The chains may be started once the backend has finished.
  Sampling(const Analysed &analysed, const FitOptions &wishes, Plan chosen, ir::Backend &backend);

  void start(std::vector<runtime::State> states, const runtime::Watch &watch,
             const runtime::Pauses &pauses);
  void run();
  void drawMore(std::int64_t count) { assessment = runtime::drawMore(*chains, model, rule, count); }

  /// Turns to the next of the options' extensions.
  void extend();
  /// Loading needs chains that have just been started.
  void transfer(runtime::Archive &archive);

  /// `farPlaces` are those that earlier plans found.
  [[nodiscard]] Verdict judge(std::span<const runtime::FarPlace> farPlaces) const;
  /// Those of a step that has failed to move, if any has.
  [[nodiscard]] std::string stuckUnknowns() const;
  [[nodiscard]] std::map<std::string, double> acceptanceRates() const;
  [[nodiscard]] JointDraws jointDraws() const;

  const Plan plan;
  const std::vector<Gauge> gauges;
  Workshop workshop;
  const runtime::ChainModel model;
  runtime::StoppingRule rule;
  std::optional<runtime::Chains> chains;
  runtime::Assessment assessment;
  /// The extensions that have been begun.
  std::size_t extensions = 0;

private:
  /// Looks at the starting values for faults that no number of draws would cure.
  void foresee();
  void setRule();
  /// The model's own among the recorded cells.
  [[nodiscard]] std::span<const ir::Cell> recordedOfModel() const;

  const Analysed &analysis;
  const ir::Program &program;
  const FitOptions &options;
  runtime::Progress progress;
  std::optional<Fault> foreseen;
  /// Recorded cells that belong to components of a mixture whose labels may switch.
  std::vector<std::size_t> unlabelled;
};

} // namespace lacewing
