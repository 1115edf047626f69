#pragma once
#include "compiler/codegen/Workshop.h"
#include "compiler/driver/Analysed.h"
#include "runtime/mcmc/Convergence.h"

namespace lacewing {

/// The chains of one plan, from their compilation to their verdict.
class Sampling {
public:
  /// The chains may be started once the backend has finished.
  Sampling(const Analysed &analysed, const FitOptions &wishes, Plan chosen, ir::Backend &backend);

  void start(std::vector<runtime::State> states, const runtime::Watch &watch);
  void run() { assessment = runUntilConverged(*chains, model, rule); }
  void drawMore(std::int64_t count) { assessment = runtime::drawMore(*chains, model, rule, count); }

  /// `farStates` are places, by cell, where an earlier plan found mass.
  [[nodiscard]] Verdict judge(std::span<const std::vector<double>> farStates) const;
  [[nodiscard]] std::map<std::string, double> acceptanceRates() const;
  [[nodiscard]] JointDraws jointDraws() const;

  const Plan plan;
  Workshop workshop;
  const runtime::ChainModel model;
  const runtime::StoppingRule rule;
  std::optional<runtime::Chains> chains;
  runtime::Assessment assessment;

private:
  const ir::Program &program;
  const FitOptions &options;
};

} // namespace lacewing
