#include "compiler/posterior/Criteria.h"

#include "compiler/ir/Library.h"
#include "compiler/posterior/LatentStates.h"
#include "compiler/posterior/MarginalLikelihood.h"
#include "compiler/posterior/Problems.h"
#include "runtime/diagnostics/CentredChains.h"
#include "runtime/math/Vectors.h"

#include <algorithm>
#include <future>
#include <numeric>

namespace lacewing {
namespace {

struct ObservedProgram {
  ir::Program program;
  Likelihood likelihood;
  LatentStates latent;

  ObservedProgram(const Study &study, const JointDraws &draws)
      : program(compileAgain(study, {.observations = true})), likelihood(addLikelihood(program)),
        latent(study, program, likelihood, draws) {
    if (!likelihood.fault.empty() || likelihood.cells.empty())
      Diagnostic(problem::kNoCriteria, {},
                 likelihood.fault.empty() ? "nothing is observed" : likelihood.fault)
          .raise();
  }

  [[nodiscard]] std::string nameOf(std::size_t observation) const {
    const auto [array, offset] = likelihood.observations[observation];
    return program.arrays[array].elementName(offset);
  }
};

/// It does not depend on their names or order.
double sumOfOtherData(const Study &study, const ObservedProgram &observed) {
  const ir::Program &program = observed.program;
  double sum = 0;
  const auto add = [&](double value) { sum += std::isfinite(value) ? std::asinh(value) : 0; };
  std::set<int> arrays;
  for (const auto [array, offset] : observed.likelihood.observations) {
    arrays.insert(array);
    if (const ir::Array &own = program.arrays[array];
        program.rolesOf(own)[offset] != ir::Role::Data) {
      add(program.bounds.lower[own.base + offset]);
      add(program.bounds.upper[own.base + offset]);
    }
  }
  const ir::Library library(study.file.definitions);
  for (const ir::Origin &origin : program.origins)
    if (const auto laws = library.findAll(ir::Library::Kind::Distribution, origin.distribution);
        !laws.empty() && !laws[0]->variate->operands.empty() && arrays.erase(origin.array) > 0)
      std::ranges::for_each(program.valuesOf(program.arrays[origin.array]), add);
  return sum;
}

/// Sets `values` to a row for each draw, of the log likelihoods of `count` observations from
/// `first`, and adds their share to the deviance of each draw.
void evaluateBlock(const ObservedProgram &observed, const JointDraws &draws, std::size_t first,
                   std::size_t count, std::vector<double> &values, std::span<double> deviances) {
  const auto cells = std::span(observed.likelihood.cells).subspan(first, count);
  Evaluation evaluation(observed.program, {cells.begin(), cells.end()}, draws);
  LatentStates::Sums sums(observed.latent, first, count, draws);
  values.resize(count * draws.count());
  for (std::size_t draw = 0; draw < draws.count(); ++draw) {
    const std::span row = std::span(values).subspan(draw * count, count);
    std::ranges::copy(evaluation.at(draws[draw], draw), row.begin());
    deviances[draw] -= 2 * std::reduce(row.begin(), row.end());
    sums.apply(draws[draw], row);
  }
}

/// `values` has a row for each draw, and a column for each of `predictions`.
void predictColumns(std::span<const double> values, std::span<runtime::Prediction> predictions,
                    int threads) {
  // Columns are copied a cache line at a time.
  constexpr std::size_t kTile = 8;
  const std::size_t width = predictions.size(), count = values.size() / width;
  const auto work = [&](std::size_t worker) {
    std::vector<double> columns(kTile * count);
    for (std::size_t first = worker * kTile; first < width; first += threads * kTile) {
      const std::size_t tile = std::min(kTile, width - first);
      for (std::size_t draw = 0; draw < count; ++draw)
        for (std::size_t j = 0; j < tile; ++j)
          columns[j * count + draw] = values[draw * width + first + j];
      for (std::size_t j = 0; j < tile; ++j)
        predictions[first + j] =
            runtime::predictionFrom(std::span(columns).subspan(j * count, count));
    }
  };
  std::vector<std::future<void>> workers;
  for (int worker = 0; worker < threads; ++worker)
    workers.push_back(std::async(std::launch::async, work, worker));
  for (std::future<void> &worker : workers)
    worker.get();
}

/// Takes the observations a block at a time, which bounds memory. Returns the deviance by draw.
std::vector<double> predictAll(const ObservedProgram &observed, const JointDraws &draws,
                               std::span<runtime::Prediction> predictions, int threads,
                               const runtime::Watch &watch) {
  constexpr std::size_t kValuesInBlock = std::size_t{1} << 24;
  const std::size_t block = kValuesInBlock / draws.count() + 1;
  std::vector<double> deviances(draws.count()), values;
  for (std::size_t first = 0; first < predictions.size() && !watch.wasInterrupted();
       first += block) {
    watch.progress("leaving each observation out",
                   static_cast<double>(first) / static_cast<double>(predictions.size()));
    const std::size_t count = std::min(block, predictions.size() - first);
    evaluateBlock(observed, draws, first, count, values, deviances);
    predictColumns(values, predictions.subspan(first, count), threads);
  }
  return deviances;
}

/// NaN if a stochastic parent is discrete, since its mean may be no value of it.
double devianceAtMean(const ObservedProgram &observed, const JointDraws &draws) {
  Evaluation evaluation(observed.program, observed.likelihood.cells, draws);
  for (const ir::Unknown &unknown : observed.program.unknowns)
    if (unknown.space == ir::Space::Whole &&
        std::ranges::any_of(unknown.members.cells,
                            [&](ir::Cell cell) { return evaluation.reads(cell); }))
      return NAN;
  std::vector<double> mean(draws[0].size());
  for (std::size_t draw = 0; draw < draws.count(); ++draw)
    runtime::addMultiple(mean, 1 / static_cast<double>(draws.count()), draws[draw]);
  const std::span<const double> terms = evaluation.at(mean, 0);
  return -2 * std::reduce(terms.begin(), terms.end());
}

} // namespace

DrawnCriteria findCriteria(const Study &study, const FitOptions &options, const Fit &fit,
                           const JointDraws &draws, const runtime::Watch &watch) {
  if (draws.count() < 2)
    Diagnostic(problem::kNoCriteria, {}, "there are too few draws").raise();
  const ObservedProgram observed(study, draws);
  DrawnCriteria criteria{.otherData = sumOfOtherData(study, observed),
                         .conditionalOn = observed.latent.unsummed,
                         .draws = static_cast<std::int64_t>(draws.count())};
  for (const auto [array, offset] : observed.likelihood.observations) {
    criteria.observations.push_back(observed.nameOf(criteria.values.size()));
    criteria.values.push_back(observed.program.valuesOf(observed.program.arrays[array])[offset]);
  }
  criteria.predictions.resize(criteria.values.size());
  std::vector<double> deviances =
      predictAll(observed, draws, criteria.predictions, options.threads, watch);
  criteria.meanDeviance = runtime::centre(deviances);
  criteria.pV = runtime::sumOfSquares(deviances) / static_cast<double>(deviances.size() - 1) / 2;
  criteria.pD = criteria.meanDeviance - devianceAtMean(observed, draws);

  const std::variant<runtime::Estimate, Declined> marginal =
      fit.method == Method::Inla && !whyUnnormalised(observed.program)
          ? runtime::Estimate{fit.inla.fit.logMarginalLikelihood}
          : findMarginalLikelihood(study, draws, options, watch);
  if (watch.wasInterrupted())
    Diagnostic(problem::kNoCriteria, {}, "the work was interrupted").raise();
  if (const auto *estimate = std::get_if<runtime::Estimate>(&marginal))
    std::tie(criteria.logMarginalLikelihood, criteria.marginalError) =
        std::pair(estimate->value, estimate->error);
  else
    criteria.marginalFault = std::get<Declined>(marginal).reason;
  return criteria;
}

std::vector<runtime::Series> findLogLikelihoods(const Study &study, const JointDraws &draws) {
  const ObservedProgram observed(study, draws);
  const std::size_t count = observed.likelihood.cells.size();
  std::vector<double> values, deviances(draws.count());
  evaluateBlock(observed, draws, 0, count, values, deviances);
  std::vector<runtime::Series> series;
  for (std::size_t k = 0; k < count; ++k) {
    series.push_back({observed.nameOf(k), std::vector<std::vector<double>>(draws.chains.size())});
    for (std::size_t draw = 0; draw < draws.count(); ++draw)
      series.back().chains[draw / draws.length()].push_back(values[draw * count + k]);
  }
  return series;
}

} // namespace lacewing
