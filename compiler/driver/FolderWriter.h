#pragma once
#include "compiler/driver/Fit.h"
#include "runtime/mcmc/DrawTable.h"

namespace lacewing {

/// The names in a fit's folder that more than its writer must know.
namespace kept {
inline constexpr const char *kRecord = "run.json", *kCheckpoint = "run.checkpoint";
/// Those of a run that waits to replace the fit.
inline constexpr const char *kNextRecord = "next-run.json",
                            *kNextCheckpoint = "next-run.checkpoint";
/// Added to the name of a file until it is whole.
inline constexpr const char *kDraft = ".part";
[[nodiscard]] std::string chainFile(std::size_t chain);
/// Those of a fit, and no others.
[[nodiscard]] std::vector<std::filesystem::path> filesIn(const std::filesystem::path &folder);
} // namespace kept

/// The draws of a fit's monitors, wherever they are.
struct DrawSource {
  /// Called from several threads.
  std::function<void(std::size_t chain, runtime::Rows, const runtime::VisitRow &)> read;
  /// While it stays the same, draws are only added.
  std::pair<std::size_t, std::int64_t> revision;
  int threads = 1;
};

/// The sole right to change a fit's folder. The folder is readable at every moment, so the program
/// may be killed, or a write may fail, at any point. A failure throws std::system_error.
class FolderWriter {
public:
  /// Makes the folder if need be. Throws InputError if another has it.
  explicit FolderWriter(std::filesystem::path place);
  FolderWriter(const FolderWriter &) = delete;
  FolderWriter &operator=(const FolderWriter &) = delete;
  ~FolderWriter();

  /// Forgets any run that waits to replace the fit.
  void dropNext() const;
  /// Records that a run has begun. With `spareEarlier`, the fit that is there stays until
  /// publish().
  void announce(const Fit &fit, bool spareEarlier);
  /// Undoes that, unless the run has left a checkpoint or draws.
  void withdraw() const;
  /// Brings the folder up to date with `fit`, whose own draws are ignored.
  void publish(const Fit &fit, const DrawSource &draws);

  /// The folder's tables are still those of an earlier fit.
  [[nodiscard]] bool isWaiting() const { return waiting; }
  /// Draws that are in the files would have to be written again.
  [[nodiscard]] bool isStale(const DrawSource &draws) const {
    return revision && revision != draws.revision;
  }
  [[nodiscard]] std::filesystem::path checkpoint() const {
    return folder / (waiting ? kept::kNextCheckpoint : kept::kCheckpoint);
  }

  const std::filesystem::path folder;

private:
  class Drafts;
  [[nodiscard]] const char *recordName() const {
    return waiting ? kept::kNextRecord : kept::kRecord;
  }
  void writeRecord(const Fit &fit, Drafts &drafts) const;
  void takeOver(Drafts &tables);

  bool madeFolder;
  int lock;
  bool waiting = true;
  /// Of the draws in the chains' files, and the number in each.
  std::optional<std::pair<std::size_t, std::int64_t>> revision;
  std::vector<std::int64_t> rowsWritten;
};

} // namespace lacewing
