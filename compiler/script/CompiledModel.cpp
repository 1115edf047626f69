#include "compiler/script/CompiledModel.h"

#include "compiler/driver/Inits.h"
#include "compiler/driver/Monitors.h"
#include "compiler/driver/Problems.h"
#include "compiler/ir/Schedule.h"
#include "compiler/posterior/Problems.h"
#include "compiler/script/Problems.h"

#include <unistd.h>

#include <algorithm>
#include <numeric>

namespace lacewing::script {
namespace {

using Kind = Monitor::Kind;

Kind kindOf(const ir::Program &program, std::string_view name, std::string_view type) {
  using Key = std::pair<std::string_view, std::string_view>;
  static const std::map<Key, Kind> ofObservations{{{"deviance", "mean"}, Kind::MeanDeviance},
                                                  {{"pD", "mean"}, Kind::MeanPenalty},
                                                  {{"pD", "trace"}, Kind::PenaltyTrace},
                                                  {{"popt", "mean"}, Kind::Optimism},
                                                  {{"WAIC", "mean"}, Kind::Waic},
                                                  {{"", "DIC"}, Kind::Dic}};
  static const std::map<std::string_view, Kind> ofNodes{{"trace", Kind::Trace},
                                                        {"mean", Kind::Mean},
                                                        {"variance", Kind::Variance},
                                                        {"summary", Kind::Summary},
                                                        {"rank", Kind::Ranks}};
  const bool modelsOwn =
      !name.empty() && std::ranges::any_of(program.origins, [&](const auto &origin) {
        return !origin.hidden && origin.array >= 0 && program.arrays[origin.array].name == name;
      });
  const auto found = ofObservations.find({name, type});
  return modelsOwn || found == ofObservations.end() ? ofNodes.at(type) : found->second;
}

/// For cells of one array.
void putLastIndexFastest(const ir::Program &program, std::vector<ir::Cell> &cells) {
  const ir::Array &array = program.arrayOf(cells[0]);
  std::ranges::sort(cells, {}, [&](ir::Cell cell) {
    std::int64_t rest = cell - array.base, place = 0;
    for (const std::int64_t extent : array.extents) {
      place = place * extent + rest % extent;
      rest /= extent;
    }
    return place;
  });
}

/// The parameters that `cells` are computed from.
std::vector<ir::Cell> parentsOf(const ir::Program &program, std::span<const ir::Cell> cells) {
  std::vector<bool> read(program.cellCount());
  for (const ir::Cell cell : cells)
    read[cell] = true;
  static_cast<void>(neededFor(program.computations, read));
  return ir::instancesWhere(program.cellCount(), [&](ir::Cell cell) {
    return read[cell] && program.roles[cell] == ir::Role::Parameter;
  });
}

bool haveSameValues(const Dataset &a, const Dataset &b) {
  return std::ranges::equal(a.arrays, b.arrays, [](const auto &x, const auto &y) {
    return x.first == y.first &&
           std::ranges::equal(x.second.values, y.second.values, [](double u, double v) {
             return u == v || (std::isnan(u) && std::isnan(v));
           });
  });
}

} // namespace

CompiledModel::CompiledModel(Study source, int chainCount, Seed firstSeed, int threadCount,
                             Warnings &warnings)
    : study(std::move(source)), bound(compileProgram(study.file, study.data, study.binding,
                                                     warnings, {.observations = true})),
      starts(chainCount), seed(firstSeed), threads(threadCount) {}

void CompiledModel::setStart(std::optional<std::size_t> chain, const ChainStart &start,
                             Warnings &warnings) {
  static_cast<void>(placeInits(bound, start.inits, warnings));
  for (std::size_t k = 0; k < starts.size(); ++k)
    if (chain.value_or(k) == k)
      starts[k].overlay(start);
  dropChains();
}

void CompiledModel::setSeed(Seed chosen) {
  seed = chosen;
  dropChains();
}

void CompiledModel::initialise() {
  const Dependence dependence(bound);
  Starts finder(dependence);
  const FitOptions options = fitOptions();
  Warnings seen;
  for (std::size_t k = 0; k < std::max<std::size_t>(options.inits.size(), 1); ++k)
    static_cast<void>(finder.find(bound.values.size(), {options.seed, 0},
                                  options.inits.empty() ? std::vector<double>()
                                                        : placeInits(bound, options.inits[k], seen),
                                  false));
  initialised = true;
}

std::optional<std::uint64_t> CompiledModel::unchosenSeed() const {
  if (seed.chosen || std::ranges::any_of(starts, &ChainStart::isSeeded))
    return std::nullopt;
  return seed.value;
}

void CompiledModel::addMonitor(const Command &command) {
  Monitor monitor{.kind = kindOf(bound, command.subject, command.type),
                  .name = command.subject,
                  .type = command.type,
                  .firstIteration = iterations + 1,
                  .thin = command.thin.value_or(1)};
  const auto refuse = [&](std::string_view why) {
    Diagnostic(problem::kBadMonitor, {}, monitor.name.empty() ? monitor.type : monitor.name, why)
        .raise();
  };
  for (const Monitor &other : watching)
    if (other.name == monitor.name && other.type == monitor.type)
      refuse("it has such a monitor already");
  if (monitor.comparesChains() && chainCount() < 2)
    refuse("that takes at least two chains");
  if (monitor.ofObservations()) {
    monitor.cells = likelihood().cells;
    if (monitor.cells.empty())
      refuse("nothing is observed");
    for (const ir::Origin &origin : bound.origins)
      if (origin.partlyObserved)
        refuse(fmt::format("`{}` is only partly observed", origin.target));
    for (const auto [array, offset] : observed.observations)
      monitor.elements.push_back(bound.arrays[array].elementName(offset));
    if (monitor.kind == Kind::PenaltyTrace)
      monitor.elements = {monitor.name};
    if (monitor.kind == Kind::Dic)
      std::ranges::copy(parentsOf(bound, observed.cells), std::back_inserter(monitor.cells));
  } else {
    monitor.cells = cellsNamed(monitor.name);
    if (command.language != Language::Jags)
      putLastIndexFastest(bound, monitor.cells);
    for (const ir::Cell cell : monitor.cells)
      monitor.elements.push_back(bound.cellName(cell));
  }
  watching.push_back(std::move(monitor));
  recorder.reset();
}

bool CompiledModel::clearMonitors(std::string_view name, std::string_view type) {
  recorder.reset();
  return std::erase_if(watching, [&](const Monitor &monitor) {
           return monitor.type == type && (name == "*" || monitor.name == name);
         }) > 0;
}

std::vector<ir::Cell> CompiledModel::cellsNamed(std::string_view variable) {
  std::vector<ir::Cell> cells = namedMonitors(bound, variable);
  // An array of data has only now been given cells.
  bound.bounds.lower.resize(bound.cellCount(), -INFINITY);
  bound.bounds.upper.resize(bound.cellCount(), INFINITY);
  return cells;
}

void CompiledModel::update(std::int64_t count, std::int64_t thin, const runtime::Watch &watch) {
  const std::int64_t last = iterations + count;
  std::int64_t first = INT64_MAX, step = 0;
  for (const Monitor &monitor : watching)
    first = std::min(first, monitor.nextIteration());
  for (const Monitor &monitor : watching)
    step = std::gcd(step, std::gcd(monitor.thin, monitor.nextIteration() - first));
  if (first > last) {
    iterations = last;
    if (count > 0)
      latest.clear();
    return;
  }
  checkMemory(last);
  if (!prepareRecorder(watch))
    return;

  const std::int64_t wanted = (last - first) / step + 1;
  const std::int64_t spacing = settled->spacingFor(step * thin, wanted);
  std::int64_t done = 0;
  runtime::Watch whole = watch;
  whole.progress = [&](std::string_view, double) {
    watch.progress("updating", static_cast<double>(done) / static_cast<double>(wanted));
  };
  while (done < wanted) {
    if (watch.mustStop())
      return;
    whole.progress("", 0);
    // Small batches keep the progress bar moving.
    constexpr std::int64_t kBatches = 50, kLeastBatch = 500;
    const JointDraws batch = settled->draw(
        std::min(wanted - done, std::max(wanted / kBatches, kLeastBatch)), spacing, whole);
    for (std::size_t k = 0; k < batch.length(); ++k)
      recorder->record(batch, k, iterations = first + step * done++, watching);
    latest.clear();
    for (std::size_t chain = 0; batch.length() > 0 && chain < chainCount(); ++chain)
      latest.push_back(batch.chains[chain].back());
  }
  iterations = last;
}

std::optional<Arrays> CompiledModel::parametersOf(std::size_t chain, const runtime::Watch &watch) {
  if (!settledChains(watch))
    return std::nullopt;
  if (latest.empty()) {
    const JointDraws batch = settled->draw(1, settled->spacingFor(1, 1), watch);
    if (batch.length() == 0)
      return std::nullopt;
    for (const auto &draws : batch.chains)
      latest.push_back(draws[0]);
  }
  // A censored value that is integrated out keeps its starting value, without which JAGS may fail.
  Warnings seen;
  std::vector<double> values = placeInits(bound, starts[chain].inits, seen);
  for (std::size_t place = 0; const ir::Cell cell : cellsOf(bound, settled->layout()))
    values.at(cell) = latest[chain][place++];
  Arrays arrays;
  for (const ir::Array &array : bound.arrays)
    if (array.base >= 0 && !array.name.empty())
      if (const auto own = std::span(values).subspan(array.base, array.size());
          !std::ranges::all_of(own, [](double value) { return std::isnan(value); }))
        arrays[array.name] = {array.extents, {own.begin(), own.end()}};
  return arrays;
}

const SettledChains *CompiledModel::settledChains(const runtime::Watch &watch) {
  if (!settled) {
    auto fresh = std::make_unique<SettledChains>(study, fitOptions(), watch);
    if (!watch.mustStop())
      settled = std::move(fresh);
  }
  return settled.get();
}

std::optional<Verdict> CompiledModel::faultOfChains() const {
  if (earlierFault || !settled)
    return earlierFault;
  const Verdict verdict = settled->verdict();
  return verdict.trusted ? std::nullopt : std::optional(verdict);
}

std::uint64_t CompiledModel::nextSeed(std::size_t chain) const { return mixSeed(runSeed(), chain); }

const Likelihood &CompiledModel::likelihood() {
  if (observed.cells.empty())
    observed = addLikelihood(bound);
  return observed;
}

FitOptions CompiledModel::fitOptions() const {
  FitOptions options{
      .chains = static_cast<int>(chainCount()), .threads = threads, .seed = runSeed()};
  // The log density is watched in any case, so the deviance need not be.
  for (const Monitor &monitor : watching)
    if (!monitor.ofObservations() && monitor.name != "deviance")
      options.monitors.push_back(monitor.name);
  for (const ChainStart &start : starts)
    options.inits.push_back(start.inits);
  // Chains with no values of their own are dispersed.
  if (std::ranges::all_of(options.inits, std::bind_front(haveSameValues, options.inits[0])))
    options.inits.resize(options.inits[0].arrays.empty() ? 0 : 1);
  return options;
}

std::uint64_t CompiledModel::runSeed() const {
  const bool counts = seed.chosen || unchosenSeed();
  return mixSeed(seedFrom(counts ? seed.value : 0, starts), iterations);
}

void CompiledModel::dropChains() {
  if (std::ranges::any_of(watching, &Monitor::count))
    earlierFault = faultOfChains();
  recorder.reset();
  settled.reset();
  latest.clear();
}

bool CompiledModel::prepareRecorder(const runtime::Watch &watch) {
  for (bool fresh = !settled; !recorder; fresh = true) {
    if (!settledChains(watch))
      return false;
    try {
      recorder = std::make_unique<Recorder>(study, bound, observed, watching, settled->layout(),
                                            runSeed());
    } catch (const InputError &error) {
      // A new monitor may need a censored value that these chains have integrated out.
      if (fresh || error.diagnostic.id != problem::kNotDrawn.id)
        throw;
      dropChains();
    }
  }
  return true;
}

void CompiledModel::checkMemory(std::int64_t lastIteration) const {
  double bytes = 0;
  for (const Monitor &monitor : watching)
    if (const std::int64_t draws = (lastIteration - monitor.firstIteration) / monitor.thin + 1;
        monitor.type == "trace")
      bytes += static_cast<double>(sizeof(double) * chainCount() * monitor.elements.size()) *
               static_cast<double>(draws);
  if (bytes > static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)))
    Diagnostic(problem::kTooManyDraws, {}, bytes / 1e9)
        .hint("thin the monitors, or keep only their means")
        .raise();
}

} // namespace lacewing::script
