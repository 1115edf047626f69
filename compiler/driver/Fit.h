#pragma once
#include "compiler/data/Dataset.h"
#include "compiler/driver/InlaOutput.h"
#include "compiler/plan/Plan.h"
#include "runtime/model/Watch.h"
#include "runtime/output/Table.h"

namespace lacewing {

struct FitOptions {
  PlanOptions plan;
  /// Lists such as "a,b[2]"; none for the default.
  std::vector<std::string> monitors;
  /// By default, report every stochastic node too.
  bool everyNode = false;
  /// The ESS to reach, or with a fixed number of draws, to be trusted.
  std::optional<double> ess;
  int chains = 4;
  int threads = 1;
  std::optional<std::int64_t> warmup;
  std::optional<std::int64_t> draws;
  std::int64_t thin = 1;
  std::uint64_t seed = 0;
  /// Taken by the chains in turn.
  std::vector<Dataset> inits;
  runtime::Strategy strategy = runtime::Strategy::Propagation;
};

struct Verdict {
  bool trusted = false;
  /// One line.
  std::string text;
};

struct Fit {
  /// Mcmc or Inla.
  Method method = Method::Mcmc;
  std::vector<runtime::NamedSummary> summaries;
  /// By summary, the texts that its indices stand for; mostly empty.
  std::vector<std::string> labels;
  /// For each text column that the model uses, the text of each code from 1.
  using Codings = std::map<std::string, std::vector<std::string>>;
  Codings codings;
  /// By chain, then by summary.
  std::vector<std::vector<std::vector<double>>> draws;
  std::int64_t thin = 1;
  /// Those that had no density and were rejected, after warm-up.
  std::int64_t invalidProposals = 0;
  InlaOutput inla;
  std::string plan;
  /// What was tried first and given up, and the like.
  std::vector<std::string> notes;
  Verdict verdict;
  std::map<std::string, double> seconds;
};

/// Plans, compiles and runs a fit, planning again if the first route fails. Throws InputError.
[[nodiscard]] Fit fitModel(ir::Program &program, const FitOptions &options,
                           const runtime::Watch &watch, Warnings &warnings);

/// The cells that `options` ask for, and the analysis of the program, which may have gained cells.
struct Analysed {
  std::vector<ir::Cell> monitored;
  Dependence dependence;

  Analysed(ir::Program &program, const FitOptions &options);
};

} // namespace lacewing
