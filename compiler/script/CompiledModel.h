#pragma once
#include "compiler/script/ChainStart.h"
#include "compiler/script/Command.h"
#include "compiler/script/Recorder.h"
#include "compiler/script/SettledChains.h"

namespace lacewing::script {

struct Seed {
  std::uint64_t value = 0;
  /// By the user. If it was not, it gives way to seeds among the starting values.
  bool chosen = false;
};

/// A model that a script has compiled, with its chains, monitors and count of iterations. Nothing
/// is sampled until a draw is needed. A member that throws InputError has changed nothing.
class CompiledModel {
public:
  CompiledModel(Study source, int chainCount, Seed firstSeed, int threadCount, Warnings &warnings);

  /// For one chain, from 0, or for all. This and setSeed() make the chains start again.
  void setStart(std::optional<std::size_t> chain, const ChainStart &start, Warnings &warnings);
  void setSeed(Seed chosen);
  /// Checks that each chain can start.
  void initialise();
  /// The seed that would repeat the run, if nothing in the script fixes it.
  [[nodiscard]] std::optional<std::uint64_t> unchosenSeed() const;

  /// It records from the next iteration on.
  void addMonitor(const Command &command);
  /// `name` may be `*`. Returns whether there was such a monitor.
  bool clearMonitors(std::string_view name, std::string_view type);
  [[nodiscard]] std::span<const Monitor> monitors() const { return watching; }
  /// Those that a variable such as `b[1:2]` stands for.
  [[nodiscard]] std::vector<ir::Cell> cellsNamed(std::string_view variable);

  /// Goes on by `count` iterations, each of which stands for `thin`, or until the watch stops it.
  void update(std::int64_t count, std::int64_t thin, const runtime::Watch &watch);

  /// These two give nothing if the watch stops them.
  [[nodiscard]] std::optional<Arrays> parametersOf(std::size_t chain, const runtime::Watch &watch);
  [[nodiscard]] const SettledChains *settledChains(const runtime::Watch &watch);
  /// Null until a draw has been needed.
  [[nodiscard]] const SettledChains *chains() const { return settled.get(); }
  /// The first that was against any chains that the model has had.
  [[nodiscard]] std::optional<Verdict> faultOfChains() const;
  /// For a run that is to go on from here with new random numbers.
  [[nodiscard]] std::uint64_t nextSeed(std::size_t chain) const;

  [[nodiscard]] const ir::Program &program() const { return bound; }
  [[nodiscard]] const Likelihood &likelihood();
  [[nodiscard]] std::size_t chainCount() const { return starts.size(); }
  [[nodiscard]] bool isInitialised() const { return initialised; }
  [[nodiscard]] std::int64_t iteration() const { return iterations; }

  const Study study;

private:
  [[nodiscard]] FitOptions fitOptions() const;
  [[nodiscard]] std::uint64_t runSeed() const;
  void dropChains();
  /// Returns false if the watch stops it.
  bool prepareRecorder(const runtime::Watch &watch);
  void checkMemory(std::int64_t lastIteration) const;

  ir::Program bound;
  Likelihood observed;
  std::vector<ChainStart> starts;
  Seed seed;
  int threads;
  bool initialised = false;
  std::int64_t iterations = 0;
  std::vector<Monitor> watching;

  std::unique_ptr<SettledChains> settled;
  std::optional<Verdict> earlierFault;
  std::unique_ptr<Recorder> recorder;
  /// By chain, the last joint draw; empty if iterations have passed since.
  std::vector<std::vector<double>> latest;
};

} // namespace lacewing::script
