#pragma once
#include "compiler/driver/Fitter.h"
#include "compiler/driver/FolderWriter.h"

namespace lacewing {

/// Keeps a run in a folder as it goes: a checkpoint and the new draws at each pause, and all of the
/// fit at the end. A write that fails before then is a warning, and the run goes on.
class KeptRun {
public:
  struct Settings {
    /// Seconds between checkpoints. By default they follow from what one costs.
    std::optional<double> interval;
    /// An earlier fit stays until the run has more draws than this, or has finished.
    std::int64_t drawsToBeat = 0;
  };
  /// Takes over the fitter's pauses. `origin` is as for withOrigin(). All must outlive this.
  KeptRun(FolderWriter &writer, Fitter &run, const Fit &source, Settings wishes,
          const runtime::Watch &watcher, Warnings &messages);
  KeptRun(const KeptRun &) = delete;
  KeptRun &operator=(const KeptRun &) = delete;

  /// Loads the folder's checkpoint into the fitter, or says why the run must start again.
  [[nodiscard]] std::optional<std::string> restore();
  /// Once the fitter has run. A finished run gets no checkpoint if it is quick to make again and
  /// the file would be large.
  void keepLastState();
  /// Returns false if an earlier fit stays, as this one has too little. Throws InputError.
  bool finish(const Fit &fit);

private:
  using Clock = std::chrono::steady_clock;
  void pause();
  void checkpoint(bool flush);
  /// Returns false, with a warning the first time, if it fails.
  bool tryWriting(const std::function<void()> &write);
  [[nodiscard]] double stateBytes() const;
  [[nodiscard]] DrawSource drawsOf(const Fit &fit) const;
  void pauseAfter(double seconds);

  FolderWriter &folder;
  Fitter &fitter;
  const Fit &origin;
  Settings settings;
  const runtime::Watch &watch;
  Warnings &warnings;
  /// When the run began, or its last pause ended.
  Clock::time_point since = Clock::now();
  bool hasCheckpoint = false;
  bool hasWarned = false;
};

/// `fit` with the recipe, codings and timings of `origin`, which a Fitter does not know.
[[nodiscard]] Fit withOrigin(Fit fit, const Fit &origin);

} // namespace lacewing
