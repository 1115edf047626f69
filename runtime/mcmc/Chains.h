#pragma once
#include "runtime/mcmc/KeptDraws.h"
#include "runtime/mcmc/Sampler.h"
#include "runtime/model/Watch.h"

#include <optional>

namespace lacewing::runtime {

/// What a chain does at each iteration, and what it records.
struct ChainModel {
  std::vector<SamplerFactory> samplers;
  /// Runs before the samplers, to pass values through cuts.
  Routine throughCuts;
  /// Brings the recorded cells up to date.
  Routine report;
  std::vector<Cell> recorded;
  /// Cells that are kept a draw at a time, and not assessed.
  std::vector<Cell> joint;
  /// Where the log density is recorded but no sampler computes it.
  std::optional<Total> logDensity;
  /// Where the recorded cells are not stored themselves.
  std::optional<Derivation> derivation;
};

/// Lets the caller at the chains between iterations, which changes none of their draws.
struct Pauses {
  std::chrono::steady_clock::time_point due = std::chrono::steady_clock::time_point::max();
  /// Called on the calling thread once `due` has passed, and when the watch stops the chains.
  std::function<void()> take = [] {};
};

/// Past this many values in all, joint draws are thinned.
inline constexpr std::size_t kMostJointValues = std::size_t{1} << 26;

/// Independent chains that advance together on threads. Random numbers are keyed by chain,
/// iteration and sampler, so the draws do not depend on the number of threads.
class Chains {
public:
  Chains(const ChainModel &description, std::vector<State> starts, int threadCount,
         const Watch &watcher, const Pauses &rests);

  /// Lets the next iterations adapt. It runs none. The draws so far stay until they are done, in
  /// case the run ends first.
  void beginWarmup(std::int64_t iterations);
  /// This and draw() return false if the watch stops them, and may then be called again.
  bool finishWarmup();
  void forgetDraws();
  /// Drops the other chains, and the draws of all.
  void keepFirst(std::size_t count);
  /// Finishes warm-up, and goes on until each chain has kept `count` draws.
  bool draw(std::int64_t count, std::string_view stage);
  /// Drops every other draw, now and from now on.
  void thinByHalf();
  bool takeSmallerSteps();
  /// The worst of any sampler.
  [[nodiscard]] Suitability suitability() const;
  /// Those that the samplers have found.
  [[nodiscard]] std::vector<FarPlace> farPlaces() const;
  /// Restarts each chain that sits where the posterior has next to no mass, from the state of the
  /// best one. Returns whether there was any.
  bool replaceStragglers();

  /// All that later iterations need. Loading needs new chains of the same model, whose memory has
  /// `memorySize` cells. Those that equal `initial`, or are zero past its end, are left out.
  void transfer(Archive &archive, std::span<const double> initial, std::size_t memorySize);

  [[nodiscard]] std::size_t size() const { return chains.size(); }
  [[nodiscard]] std::span<const double> cells(std::size_t chain) const {
    return chains[chain]->state.cells();
  }
  /// The draws that each chain has kept.
  [[nodiscard]] std::int64_t length() const { return kept.length(); }
  /// By each chain, warm-up included.
  [[nodiscard]] std::int64_t iterations() const { return chains[0]->iteration; }
  /// The draws of one recorded cell, by chain.
  [[nodiscard]] ColumnDraws draws(std::size_t recorded) const { return kept.column(recorded); }
  /// Those of all, with a column for each recorded cell.
  [[nodiscard]] const KeptDraws &draws() const { return kept; }
  /// The values of the joint cells, by chain and then by draw.
  [[nodiscard]] std::vector<std::vector<std::vector<double>>> jointDraws() const;
  /// Of one sampler, over all chains.
  [[nodiscard]] Tally tally(std::size_t sampler) const;

  std::int64_t thin = 1;

private:
  struct Chain {
    State state;
    std::vector<std::unique_ptr<Sampler>> samplers;
    std::int64_t iteration = 0;
    /// Iterations since warm-up or the last kept draw.
    std::int64_t sinceKept = 0;
    /// One for every `jointStride` kept draws.
    std::vector<std::vector<double>> joint;
    std::int64_t jointStride = 1;
  };
  void iterate(Chain &chain) const;
  void record(Chain &chain);
  void recordJoint(Chain &chain) const;

  struct Task {
    std::string_view stage;
    /// The steps that a chain has yet to take.
    std::function<std::int64_t(const Chain &)> left;
    std::function<void(Chain &)> step;
    /// Of each chain, from the start of the task.
    std::int64_t steps = 0;
  };
  [[nodiscard]] std::int64_t stepsLeft(const Task &task) const;
  bool advance(const Task &task);
  /// Until the task is done, a pause is due or the watch says stop.
  void runWorkers(const Task &task);

  const ChainModel &model;
  int threads;
  const Watch &watch;
  const Pauses &pauses;
  std::vector<std::unique_ptr<Chain>> chains;
  KeptDraws kept;
  /// The iteration with which warm-up ends.
  std::int64_t warmupEnd = 0;
  std::int64_t warmupLength = 0;
  /// The draws are from before the latest warm-up.
  bool outdated = false;
};

} // namespace lacewing::runtime
