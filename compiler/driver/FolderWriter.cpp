#include "compiler/driver/FolderWriter.h"

#include "compiler/driver/FitFolder.h"
#include "compiler/driver/Problems.h"
#include "compiler/driver/RunRecord.h"
#include "runtime/output/FieldWriter.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <regex>

namespace lacewing {
namespace {

namespace fs = std::filesystem;
using runtime::FieldWriter;

std::vector<fs::path> filesNamed(const fs::path &folder, std::string_view suffix) {
  static const std::regex ours(
      R"((next-)?run\.(json|checkpoint)|(summary|marginals|observations|chain-[0-9]+)\.csv)");
  std::vector<fs::path> files;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder))
    if (const std::string name = entry.path().filename();
        name.ends_with(suffix) &&
        std::regex_match(name.substr(0, name.size() - suffix.size()), ours))
      files.push_back(entry.path());
  return files;
}

void writeRows(FieldWriter &csv, const DrawSource &draws, std::size_t chain, runtime::Rows rows) {
  draws.read(chain, rows, [&](std::span<const double> row) {
    for (const double value : row)
      csv.number(value, "NaN");
    csv.endRow();
  });
  csv.close();
}

void appendRows(const fs::path &path, const DrawSource &draws, std::size_t chain,
                runtime::Rows rows) {
  const std::uintmax_t whole = fs::file_size(path);
  try {
    FieldWriter csv(path, ',', FieldWriter::Mode::Append);
    writeRows(csv, draws, chain, rows);
  } catch (const std::system_error &) {
    std::error_code ignored;
    fs::resize_file(path, whole, ignored); // so that no torn row is left
    throw;
  }
}

void forEachChain(const Fit &fit, std::size_t threads,
                  const std::function<void(std::size_t)> &write) {
  constexpr std::size_t kValuesWorthThreads = 5'000;
  threads = fit.length * fit.summaries.size() < kValuesWorthThreads
                ? 1
                : std::min(threads, fit.draws.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t chain = next++; chain < fit.draws.size(); chain = next++)
      write(chain);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads)
    helpers.push_back(std::async(std::launch::async, work));
  work();
  std::ranges::for_each(helpers, &std::future<void>::get);
}

} // namespace

std::string kept::chainFile(std::size_t chain) { return fmt::format("chain-{}.csv", chain + 1); }

std::vector<fs::path> kept::filesIn(const fs::path &folder) { return filesNamed(folder, ""); }

/// Files that get their names once all are whole, and are otherwise removed.
class FolderWriter::Drafts {
public:
  explicit Drafts(const fs::path &place) : folder(place) {}
  Drafts(const Drafts &) = delete;
  Drafts &operator=(const Drafts &) = delete;
  ~Drafts() {
    for (std::error_code ignored; const fs::path &path : paths)
      fs::remove(path, ignored);
  }

  fs::path add(const std::string &name) {
    return paths.emplace_back(folder / (name + kept::kDraft));
  }
  void commit() {
    for (const fs::path &path : paths)
      fs::rename(path, fs::path(path).replace_extension());
    paths.clear();
  }

  std::vector<fs::path> paths;

private:
  const fs::path &folder;
};

FolderWriter::FolderWriter(fs::path place)
    : folder(std::move(place)), madeFolder(fs::create_directories(folder)),
      lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  // The lock goes with the process, however that ends. A file system without locks is no reason to
  // refuse.
  if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
    return;
  close(lock);
  Diagnostic(problem::kFolderBusy, {}, folder.string())
      .hint("wait for it to end; `lacewing summary` can read the folder meanwhile")
      .raise();
}

FolderWriter::~FolderWriter() {
  if (lock >= 0)
    close(lock);
}

void FolderWriter::dropNext() const {
  fs::remove(folder / kept::kNextRecord);
  fs::remove(folder / kept::kNextCheckpoint);
}

void FolderWriter::writeRecord(const Fit &fit, Drafts &drafts) const {
  runtime::writeText(drafts.add(recordName()), writeRunRecord(fit, folder));
}

void FolderWriter::announce(const Fit &fit, bool spareEarlier) {
  for (const fs::path &draft : filesNamed(folder, kept::kDraft))
    fs::remove(draft);
  waiting = spareEarlier;
  Drafts record(folder);
  writeRecord(fit, record);
  record.commit();
}

void FolderWriter::withdraw() const {
  std::error_code ignored;
  if (revision || fs::exists(checkpoint(), ignored))
    return;
  fs::remove(folder / recordName(), ignored);
  if (madeFolder)
    fs::remove(folder, ignored);
}

void FolderWriter::publish(const Fit &fit, const DrawSource &draws) {
  Drafts tables(folder), record(folder);
  if (revision == draws.revision) {
    forEachChain(fit, draws.threads, [&](std::size_t chain) {
      appendRows(folder / kept::chainFile(chain), draws, chain, {rowsWritten[chain], fit.length});
      rowsWritten[chain] = fit.length;
    });
  } else {
    for (std::size_t chain = 0; chain < fit.draws.size(); ++chain)
      tables.add(kept::chainFile(chain));
    forEachChain(fit, draws.threads, [&](std::size_t chain) {
      FieldWriter csv(tables.paths[chain]);
      for (const runtime::NamedSummary &row : fit.summaries)
        csv.text(row.name);
      csv.endRow();
      writeRows(csv, draws, chain, {0, fit.length});
    });
  }
  if (fit.status != Fit::Status::Running)
    writeSummaryTables(fit, std::bind_front(&Drafts::add, &tables));
  writeRecord(fit, record);
  if (waiting) {
    record.commit();
    takeOver(tables);
  } else {
    tables.commit();
    record.commit();
  }
  revision = draws.revision;
  rowsWritten.assign(fit.draws.size(), fit.length);
}

/// The earlier record goes first and the new one comes last, so that neither is ever read with the
/// other's tables.
void FolderWriter::takeOver(Drafts &tables) {
  fs::remove(folder / kept::kRecord);
  for (const fs::path &old : kept::filesIn(folder))
    if (old.filename() != kept::kNextRecord && old.filename() != kept::kNextCheckpoint)
      fs::remove(old);
  tables.commit();
  if (fs::exists(folder / kept::kNextCheckpoint))
    fs::rename(folder / kept::kNextCheckpoint, folder / kept::kCheckpoint);
  fs::rename(folder / kept::kNextRecord, folder / kept::kRecord);
  waiting = false;
}

} // namespace lacewing
