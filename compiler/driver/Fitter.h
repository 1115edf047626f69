#pragma once
#include "compiler/codegen/Jit.h"
#include "compiler/driver/Sampling.h"
#include "compiler/driver/Starts.h"
#include "compiler/driver/Stopwatch.h"

namespace lacewing {

/// Makes a fit, and keeps its chains so that it can go on. Any member may throw InputError.
class Fitter {
public:
  /// `bound` comes from compileFor().
  Fitter(ir::Program bound, FitOptions wishes, Warnings &warnings);

  /// Plans, compiles and runs, planning again if a route fails.
  void run(const runtime::Watch &watcher);
  [[nodiscard]] bool hasChains() const { return sampling != nullptr; }

  /// Adds `count` draws to each chain, and judges the whole again.
  void drawMore(std::int64_t count, const runtime::Watch &watcher);
  /// Forgets the draws so far, and returns `count` new joint draws of each chain, `thin` iterations
  /// apart. There are fewer if the watch stops them, or past runtime::kMostJointValues.
  [[nodiscard]] JointDraws drawAfresh(std::int64_t count, std::int64_t thin,
                                      const runtime::Watch &watcher);
  /// Those of the kept draws; the options must ask for them.
  [[nodiscard]] JointDraws jointDraws() const { return sampling->jointDraws(); }

  [[nodiscard]] Fit result() const;
  /// The same without a copy of the draws, after which the fit cannot go on.
  [[nodiscard]] Fit takeResult();

  [[nodiscard]] const ir::Program &program() const { return owned; }

  const FitOptions options;

private:
  void time(const std::string &stage) { fit.seconds[stage] += stopwatch.lap(); }
  Plan planned(const PlanOptions &wishes);
  runtime::State start(const Workshop &workshop, std::size_t chain, bool disperse);
  std::vector<runtime::State> startChains();
  void keepSummaries(std::span<const runtime::Summary> summaries);
  /// Returns whether the fit is done.
  bool tryInla(const LatentField &field);
  /// Returns the route to try instead, if this one fails.
  std::optional<Route> sample(Plan plan);
  void keepAssessment();

  Stopwatch stopwatch;
  ir::Program owned;
  Analysed analysed;
  Starts starts;
  runtime::Watch watch;
  std::vector<std::vector<double>> inits;
  /// By chain, where the last plan ended, if the next may start there.
  std::vector<std::vector<double>> reached;
  /// The same, where a probe found mass in places far apart.
  std::vector<std::vector<double>> farStates;
  Jit jit;
  std::unique_ptr<Sampling> sampling;
  Fit fit;
};

} // namespace lacewing
