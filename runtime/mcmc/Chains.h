#pragma once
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
};

/// Past this many values in all, joint draws are thinned.
inline constexpr std::size_t kMostJointValues = std::size_t{1} << 26;

/// Independent chains that advance together on threads. Random numbers are keyed by chain,
/// iteration and sampler, so the draws do not depend on the number of threads.
class Chains {
public:
  Chains(const ChainModel &description, std::vector<State> starts, int threadCount,
         const Watch &watcher);

  /// Discards the draws so far, then adapts. This and draw() return false if the watch stops them.
  bool warmUp(std::int64_t iterations);
  void forgetDraws();
  /// Goes on until each chain has kept `count` draws.
  bool draw(std::int64_t count, std::string_view stage);
  /// Drops every other draw, now and from now on.
  void thinByHalf();
  bool takeSmallerSteps();
  /// The worst of any sampler.
  [[nodiscard]] Suitability suitability() const;
  /// Restarts each chain that sits where the posterior has next to no mass , from the state of the
  /// best one. Returns whether there was any.
  bool replaceStragglers();

  [[nodiscard]] std::size_t size() const { return chains.size(); }
  [[nodiscard]] std::span<const double> cells(std::size_t chain) const {
    return chains[chain]->state.cells();
  }
  /// The draws that each chain has kept.
  [[nodiscard]] std::int64_t length() const;
  /// By each chain, warm-up included.
  [[nodiscard]] std::int64_t iterations() const { return chains[0]->iteration; }
  /// The draws of one recorded cell, by chain.
  [[nodiscard]] std::vector<std::span<const double>> draws(std::size_t recorded) const;
  /// Gives up the draws of the first `count` recorded cells, by chain and then by cell.
  [[nodiscard]] std::vector<std::vector<std::vector<double>>> takeDraws(std::size_t count);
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
    std::int64_t kept = 0;
    std::vector<std::vector<double>> draws;
    /// One for every `jointStride` kept draws.
    std::vector<std::vector<double>> joint;
    std::int64_t jointStride = 1;
  };
  void iterate(Chain &chain) const;
  void record(Chain &chain) const;
  void recordJoint(Chain &chain) const;
  /// Calls `step` on each chain `count` times.
  bool advance(std::int64_t count, std::string_view stage,
               const std::function<void(Chain &)> &step);

  const ChainModel &model;
  int threads;
  const Watch &watch;
  std::vector<std::unique_ptr<Chain>> chains;
};

} // namespace lacewing::runtime
