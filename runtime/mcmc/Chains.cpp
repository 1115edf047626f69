#include "runtime/mcmc/Chains.h"

#include "runtime/mcmc/Archive.h"

#include <cmath>
#include <cstring>
#include <future>
#include <utility>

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

/// Most of a chain's memory is data, or scratch that it never touches.
void transferChanges(Archive &archive, std::span<double> memory, std::span<const double> initial) {
  constexpr std::size_t kRun = 64;
  static constexpr std::array<double, kRun> kZeros{};
  for (std::size_t first = 0; first < memory.size(); first += kRun) {
    const std::span run = memory.subspan(first, std::min(kRun, memory.size() - first));
    const double *original = initial.empty() ? kZeros.data() : &initial[first];
    const bool differs = std::memcmp(run.data(), original, run.size_bytes()) != 0;
    bool saved = differs;
    archive(saved);
    if (saved)
      archive.values(run);
    else if (differs)
      std::copy_n(original, run.size(), run.begin());
  }
}

} // namespace

Chains::Chains(const ChainModel &description, std::vector<State> starts, int threadCount,
               const Watch &watcher, const Pauses &rests)
    : model(description), threads(threadCount), watch(watcher), pauses(rests),
      kept(starts.size(), model.recorded.size(), model.derivation ? &*model.derivation : nullptr,
           threads) {
  for (State &start : starts) {
    start.chain = chains.size();
    Chain &chain = *chains.emplace_back(new Chain{std::move(start)});
    for (const SamplerFactory &make : model.samplers)
      chain.samplers.push_back(make(chain.state));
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

void Chains::record(Chain &chain) {
  chain.state.random.seek(chain.iteration, chain.samplers.size());
  model.report.run(chain.state);
  if (model.logDensity)
    model.logDensity->evaluate(chain.state);
  std::ranges::transform(model.derivation ? model.derivation->stored : model.recorded,
                         kept.append(chain.state.chain).begin(),
                         [&](Cell cell) { return chain.state[cell]; });
  chain.sinceKept = 0;
  if (!model.joint.empty() && kept.length(chain.state.chain) % chain.jointStride == 0)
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

std::int64_t Chains::stepsLeft(const Task &task) const {
  std::int64_t left = 0;
  for (const auto &chain : chains)
    left += std::max<std::int64_t>(task.left(*chain), 0);
  return left;
}

bool Chains::advance(const Task &task) {
  while (stepsLeft(task) > 0) {
    if (!watch.mustStop())
      runWorkers(task);
    if (stepsLeft(task) == 0)
      break;
    const bool stopping = watch.mustStop();
    pauses.take();
    if (stopping)
      return false;
  }
  return true;
}

void Chains::runWorkers(const Task &task) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kPollInterval{20};
  constexpr std::int64_t kReports = 200, kLongestBatch = 1000;
  const std::int64_t batch = std::min(task.steps / kReports + 1, kLongestBatch);
  const std::size_t workerCount = std::min<std::size_t>(threads, chains.size());
  std::atomic<bool> halt = false;
  std::atomic<std::int64_t> left = stepsLeft(task);
  // Each worker takes whichever of its chains is behind, so that all have draws at any time.
  const auto work = [&](std::size_t worker) {
    for (;;) {
      Chain *behind = chains[worker].get();
      for (std::size_t k = worker; k < chains.size(); k += workerCount)
        behind = task.left(*chains[k]) > task.left(*behind) ? chains[k].get() : behind;
      const std::int64_t count = std::min(batch, task.left(*behind));
      if (count <= 0)
        return;
      for (std::int64_t k = 0; k < count; ++k) {
        task.step(*behind);
        if (halt)
          return;
      }
      left -= count;
    }
  };
  std::vector<std::future<void>> workers;
  for (std::size_t worker = 0; worker < workerCount; ++worker)
    workers.push_back(std::async(std::launch::async, work, worker));
  for (std::future<void> &worker : workers) {
    while (worker.wait_until(std::min(Clock::now() + kPollInterval,
                                      halt ? Clock::time_point::max() : pauses.due)) ==
           std::future_status::timeout) {
      halt = watch.mustStop() || Clock::now() >= pauses.due;
      watch.progress(
          task.stage,
          std::clamp(1 - double(left) / double(task.steps * std::ssize(chains)), 0.0, 1.0));
    }
    worker.get();
  }
}

void Chains::forgetDraws() {
  kept.clear();
  for (const auto &chain : chains) {
    chain->sinceKept = 0;
    chain->joint.clear();
    chain->jointStride = 1;
  }
}

void Chains::keepFirst(std::size_t count) {
  chains.resize(std::min(count, chains.size()));
  kept = KeptDraws(chains.size(), model.recorded.size(),
                   model.derivation ? &*model.derivation : nullptr, threads);
  forgetDraws();
}

void Chains::beginWarmup(std::int64_t iterations) {
  outdated = true;
  warmupEnd = chains[0]->iteration + iterations;
  warmupLength = iterations;
  for (const auto &chain : chains)
    for (const auto &sampler : chain->samplers)
      sampler->beginWarmup(static_cast<int>(iterations));
}

bool Chains::finishWarmup() {
  const bool finished =
      advance({"warming up", [&](const Chain &chain) { return warmupEnd - chain.iteration; },
               [&](Chain &chain) { iterate(chain); }, warmupLength});
  if (finished && std::exchange(outdated, false))
    forgetDraws();
  return finished;
}

bool Chains::draw(std::int64_t count, std::string_view stage) {
  const auto left = [&](const Chain &chain) {
    return (count - kept.length(chain.state.chain)) * thin - chain.sinceKept;
  };
  const auto step = [&](Chain &chain) {
    iterate(chain);
    if (++chain.sinceKept >= thin)
      record(chain);
  };
  return finishWarmup() && advance({stage, left, step, (count - length()) * thin});
}

void Chains::thinByHalf() {
  thin *= 2;
  kept.dropEveryOther();
  for (const auto &chain : chains) {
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

std::vector<FarPlace> Chains::farPlaces() const {
  std::vector<FarPlace> found;
  for (const auto &chain : chains)
    for (const auto &sampler : chain->samplers)
      if (sampler->farPlace)
        found.push_back(*sampler->farPlace);
  return found;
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

void Chains::transfer(Archive &archive, std::span<const double> initial, std::size_t memorySize) {
  archive(thin, warmupEnd, warmupLength, outdated, kept);
  for (const auto &chain : chains) {
    archive(chain->iteration, chain->sinceKept, chain->joint, chain->jointStride,
            chain->state.moves);
    for (const auto &sampler : chain->samplers)
      archive(*sampler);
    const std::span memory(chain->state.memory(), memorySize);
    transferChanges(archive, memory.first(initial.size()), initial);
    transferChanges(archive, memory.subspan(initial.size()), {});
  }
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
