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

  /// Plans, compiles and runs, planning again if a route fails. After transfer() has loaded a
  /// run, it goes on with that.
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

  /// Drops all chains but the first `count`, and forgets the draws so far.
  void keepChains(std::size_t count) { sampling->chains->keepFirst(count); }
  [[nodiscard]] const Verdict &verdict() const { return fit.verdict; }

  [[nodiscard]] Fit result() const;
  /// The same, after which the fit cannot go on.
  [[nodiscard]] Fit takeResult();
  /// The same without the draws, which may be too many for memory. In a pause, its status is
  /// Running and its summaries are blank.
  [[nodiscard]] Fit outline() const;
  /// The chains, which there must be. The first columns of their draws are the monitors.
  [[nodiscard]] const Sampling &current() const { return *sampling; }
  /// It changes whenever draws are dropped.
  [[nodiscard]] std::pair<std::size_t, std::int64_t> revision() const {
    return {routes.size(), sampling->chains->draws().revision()};
  }

  /// Saves a run by MCMC, in a pause or once it has finished; or loads one in place of starting.
  void transfer(runtime::Archive &archive);

  [[nodiscard]] const ir::Program &program() const { return owned; }

  const FitOptions options;
  runtime::Pauses pauses;

private:
  void time(const std::string &stage) { fit.seconds[stage] += stopwatch.lap(); }
  Plan planned(Method method, Route route);
  runtime::State start(Starts &starts, const Workshop &workshop, std::size_t chain, bool disperse);
  std::vector<runtime::State> startChains();
  void nameSummaries(std::span<const runtime::Summary> summaries, Fit &into) const;
  /// Returns whether the fit is done.
  bool tryInla(const LatentField &field);
  /// Returns whether there are chains to run.
  bool begin();
  void compile(Plan plan);
  void startSampling(Plan plan);
  /// Starts the next route, if this one has failed and there is another.
  bool changeRoute();
  void restore();
  void keepAssessment();

  Stopwatch stopwatch;
  ir::Program owned;
  Analysed analysed;
  runtime::Watch watch;
  std::vector<std::vector<double>> inits;
  /// What each plan for MCMC so far was asked for, and the sums in them, which help to find starts.
  struct Attempt {
    Method method;
    Route route;
  };
  std::vector<Attempt> routes;
  std::vector<Summation> summations;
  /// By chain, where the last plan ended, if the next may start there.
  std::vector<std::vector<double>> reached;
  /// Those that the plans so far have found.
  std::vector<runtime::FarPlace> farPlaces;
  Jit jit;
  std::unique_ptr<Sampling> sampling;
  Fit fit;
};

} // namespace lacewing
