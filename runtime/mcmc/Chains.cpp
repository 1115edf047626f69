#include "runtime/mcmc/Chains.h"

#include <cmath>
#include <future>

namespace lacewing::runtime {
namespace {

/// The latest stays.
template <class Value>
void dropEveryOther(std::vector<Value> &values) {
  const std::size_t first = 1 + values.size() % 2;
  for (std::size_t k = 0; k < values.size() / 2; ++k)
    values[k] = std::move(values[first + 2 * k]);
  values.resize(values.size() / 2);
}

} // namespace

Chains::Chains(const ChainModel &description, std::vector<State> starts, int threadCount,
               const Watch &watcher)
    : model(description), threads(threadCount), watch(watcher) {
  for (State &start : starts) {
    start.chain = chains.size();
    Chain &chain = *chains.emplace_back(new Chain{std::move(start)});
    for (const SamplerFactory &make : model.samplers)
      chain.samplers.push_back(make(chain.state));
    chain.draws.resize(model.recorded.size());
  }
}

void Chains::iterate(Chain &chain) const {
  ++chain.iteration; // stream 0 went to the starting values
  if (!model.throughCuts.empty()) {
    model.throughCuts.run(chain.state);
    ++chain.state.moves;
  }
  // Gibbs steps forget where they start, so the first to move picks the basin. Half the chains
  // begin with the other end of the plan.
  const bool backwards = chain.iteration == 1 && chain.state.chain % 2 == 1;
  for (std::size_t turn = 0; turn < chain.samplers.size(); ++turn) {
    const std::size_t k = backwards ? chain.samplers.size() - 1 - turn : turn;
    chain.state.random.seek(chain.iteration, k);
    chain.samplers[k]->step();
  }
}

void Chains::record(Chain &chain) const {
  chain.state.random.seek(chain.iteration, chain.samplers.size());
  model.report.run(chain.state);
  if (model.logDensity)
    model.logDensity->evaluate(chain.state);
  for (std::size_t k = 0; k < model.recorded.size(); ++k)
    chain.draws[k].push_back(chain.state[model.recorded[k]]);
  ++chain.kept;
  if (!model.joint.empty() && chain.kept % chain.jointStride == 0)
    recordJoint(chain);
}

void Chains::recordJoint(Chain &chain) const {
  std::vector<double> &values = chain.joint.emplace_back(model.joint.size());
  std::ranges::transform(model.joint, values.begin(), [&](Cell cell) { return chain.state[cell]; });
  if (chain.joint.size() > 1 &&
      chain.joint.size() * values.size() * chains.size() > kMostJointValues) {
    dropEveryOther(chain.joint);
    chain.jointStride *= 2;
  }
}

bool Chains::advance(std::int64_t count, std::string_view stage,
                     const std::function<void(Chain &)> &step) {
  constexpr std::chrono::milliseconds kPollInterval{20};
  constexpr std::int64_t kReports = 200;
  std::atomic<bool> stop = watch.mustStop();
  std::atomic<std::int64_t> done = 0;
  const std::size_t workerCount = std::min<std::size_t>(threads, chains.size());
  // Each worker takes its chains in turn, so that all have draws if the run is cut short.
  const auto work = [&](std::size_t worker) {
    const std::int64_t batch = count / kReports + 1;
    for (std::int64_t first = 0; first < count; first += batch)
      for (std::size_t chain = worker; chain < chains.size(); chain += workerCount) {
        for (std::int64_t k = first; k < std::min(first + batch, count) && !stop; ++k)
          step(*chains[chain]);
        done += batch;
      }
  };
  std::vector<std::future<void>> workers;
  for (std::size_t worker = 0; worker < workerCount; ++worker)
    workers.push_back(std::async(std::launch::async, work, worker));
  for (std::future<void> &worker : workers) {
    while (worker.wait_for(kPollInterval) == std::future_status::timeout) {
      stop = watch.mustStop();
      watch.progress(stage, std::min(1.0, double(done) / double(count * std::ssize(chains))));
    }
    worker.get();
  }
  return !stop;
}

void Chains::forgetDraws() {
  for (const auto &chain : chains) {
    chain->kept = 0;
    for (std::vector<double> &column : chain->draws)
      column.clear();
    chain->joint.clear();
    chain->jointStride = 1;
  }
}

bool Chains::warmUp(std::int64_t iterations) {
  forgetDraws();
  for (const auto &chain : chains)
    for (const auto &sampler : chain->samplers)
      sampler->beginWarmup(static_cast<int>(iterations));
  return advance(iterations, "warming up", [&](Chain &chain) { iterate(chain); });
}

bool Chains::draw(std::int64_t count, std::string_view stage) {
  return advance(count - length(), stage, [&](Chain &chain) {
    for (std::int64_t k = 0; k < thin; ++k)
      iterate(chain);
    record(chain);
  });
}

void Chains::thinByHalf() {
  thin *= 2;
  for (const auto &chain : chains) {
    chain->kept /= 2;
    std::ranges::for_each(chain->draws, dropEveryOther<double>);
    if (chain->jointStride > 1)
      chain->jointStride /= 2;
    else
      dropEveryOther(chain->joint);
  }
}

bool Chains::takeSmallerSteps() {
  bool changed = false;
  for (const auto &chain : chains)
    for (const auto &sampler : chain->samplers)
      changed |= sampler->takeSmallerSteps();
  return changed;
}

Suitability Chains::suitability() const {
  Suitability worst = Suitability::Suited;
  for (const auto &chain : chains)
    for (const auto &sampler : chain->samplers)
      worst = std::max(worst, sampler->suitability());
  return worst;
}

bool Chains::replaceStragglers() {
  const auto massOf = [](const Chain &chain) {
    return (chain.samplers.size() == 1 ? chain.samplers[0]->logMass() : std::nullopt)
        .value_or(std::pair<double, double>(-INFINITY, INFINITY));
  };
  const Chain &best = **std::ranges::max_element(
      chains, {}, [&](const auto &chain) { return massOf(*chain).first; });
  bool any = false;
  for (const auto &chain : chains)
    if (massOf(*chain).second < massOf(best).first) {
      std::ranges::copy(best.state.cells(), chain->state.cells().begin());
      chain->samplers[0] = model.samplers[0](chain->state);
      chain->samplers[0]->startsTypical = any = true;
    }
  return any;
}

std::int64_t Chains::length() const {
  return (*std::ranges::min_element(chains, {}, [](const auto &chain) { return chain->kept; }))
      ->kept;
}

std::vector<std::span<const double>> Chains::draws(std::size_t recorded) const {
  std::vector<std::span<const double>> columns;
  for (const auto &chain : chains)
    columns.push_back(std::span(chain->draws[recorded]).first(length()));
  return columns;
}

std::vector<std::vector<std::vector<double>>> Chains::takeDraws(std::size_t count) {
  std::vector<std::vector<std::vector<double>>> taken;
  for (const auto &chain : chains) {
    taken.push_back(std::move(chain->draws));
    taken.back().resize(count);
    for (std::vector<double> &column : taken.back())
      column.resize(length());
  }
  return taken;
}

std::vector<std::vector<std::vector<double>>> Chains::jointDraws() const {
  std::vector<std::vector<std::vector<double>>> all;
  std::size_t shortest = SIZE_MAX;
  for (const auto &chain : chains)
    shortest = std::min(shortest, all.emplace_back(chain->joint).size());
  for (auto &own : all)
    own.resize(shortest);
  return all;
}

Tally Chains::tally(std::size_t sampler) const {
  Tally total;
  for (const auto &chain : chains)
    total += chain->samplers[sampler]->tally;
  return total;
}

} // namespace lacewing::runtime
