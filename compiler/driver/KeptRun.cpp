#include "compiler/driver/KeptRun.h"

#include "compiler/driver/Checkpoint.h"
#include "compiler/driver/FitFolder.h"
#include "compiler/driver/Problems.h"

#include <utility>

namespace lacewing {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kShortestInterval = 5;
/// The run takes at least this many times as long as its checkpoints.
constexpr double kRunToCheckpoint = 40;
/// A guess, so that a large state is not first saved too soon.
constexpr double kBytesPerSecond = 1e9;

} // namespace

Fit withOrigin(Fit fit, const Fit &origin) {
  for (const auto &[stage, seconds] : origin.seconds)
    fit.seconds[stage] += seconds;
  fit.codings = origin.codings;
  fit.recipe = origin.recipe;
  if (fit.status == Fit::Status::Running)
    fit.verdict = unfinishedVerdict();
  return fit;
}

KeptRun::KeptRun(FolderWriter &writer, Fitter &run, const Fit &source, Settings wishes,
                 const runtime::Watch &watcher, Warnings &messages)
    : folder(writer), fitter(run), origin(source), settings(wishes), watch(watcher),
      warnings(messages) {
  fitter.pauses.take = [this] { pause(); };
  pauseAfter(settings.interval.value_or(kShortestInterval));
}

void KeptRun::pauseAfter(double seconds) {
  fitter.pauses.due = since + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
}

std::optional<std::string> KeptRun::restore() {
  Checkpoint worst = Checkpoint::Absent;
  for (const char *name : {kept::kNextCheckpoint, kept::kCheckpoint}) {
    const Checkpoint found = loadCheckpoint(folder.folder / name, fitter, origin.recipe);
    hasCheckpoint = found == Checkpoint::Loaded;
    if (hasCheckpoint)
      return std::nullopt;
    worst = std::max(worst, found);
  }
  if (worst == Checkpoint::Foreign)
    return "the checkpoint is from another build of lacewing or type of processor, so the fit is "
           "made again from the start, and its draws may differ";
  return fmt::format("{}, so the fit is made again from the start; the same lacewing on the same "
                     "type of processor gives the same draws",
                     worst == Checkpoint::Damaged ? "the checkpoint is damaged"
                                                  : "there is no checkpoint");
}

double KeptRun::stateBytes() const {
  const Sampling &sampling = fitter.current();
  const runtime::Chains &chains = *sampling.chains;
  const std::size_t joint = sampling.model.joint.size() * chains.size() * chains.length();
  return sizeof(double) * static_cast<double>(chains.size() * sampling.workshop.memorySize() +
                                              chains.draws().valueCount() +
                                              std::min(joint, runtime::kMostJointValues));
}

DrawSource KeptRun::drawsOf(const Fit &fit) const {
  if (!fitter.hasChains())
    return {};
  return {[&draws = fitter.current().chains->draws(), count = fit.summaries.size()](
              std::size_t chain, runtime::Rows rows, const runtime::VisitRow &visit) {
            draws.readRows(chain, rows, {0, count}, visit);
          },
          fitter.revision(), fitter.options.threads};
}

bool KeptRun::tryWriting(const std::function<void()> &write) {
  try {
    write();
    return true;
  } catch (const std::system_error &error) {
    if (!std::exchange(hasWarned, true))
      warnings.push_back(Diagnostic(problem::kFailedWrite, {}, error.what())
                             .hint("the run goes on; make room for its files before it ends"));
    return false;
  }
}

void KeptRun::checkpoint(bool flush) {
  tryWriting([&] { saveCheckpoint(folder.checkpoint(), fitter, origin.recipe, flush); });
  hasCheckpoint = true;
}

void KeptRun::pause() {
  const Clock::time_point start = Clock::now();
  if (const double least = kRunToCheckpoint * stateBytes() / kBytesPerSecond;
      !settings.interval && !watch.mustStop() && Seconds(start - since).count() < least)
    return pauseAfter(least);
  checkpoint(true);
  Seconds cost = Clock::now() - start;
  if (fitter.current().chains->length() > settings.drawsToBeat) {
    const Fit fit = withOrigin(fitter.outline(), origin);
    const DrawSource draws = drawsOf(fit);
    // Only new draws that reach the disk cost nothing, as they must be written in any case.
    const bool again = folder.isStale(draws);
    if (!tryWriting([&] { folder.publish(fit, draws); }) || again)
      cost = Clock::now() - start;
  }
  since = Clock::now();
  pauseAfter(
      settings.interval.value_or(std::max(kShortestInterval, kRunToCheckpoint * cost.count())));
}

void KeptRun::keepLastState() {
  constexpr double kSmall = 1e6, kBytesWorthASecond = 4e6;
  if (!fitter.hasChains() ||
      fitter.current().assessment.ending == runtime::Assessment::Ending::Stopped)
    return;
  if (hasCheckpoint || settings.interval ||
      stateBytes() < kSmall + kBytesWorthASecond * Seconds(Clock::now() - since).count())
    checkpoint(hasCheckpoint);
}

bool KeptRun::finish(const Fit &fit) {
  const bool finished = fit.status == Fit::Status::Finished;
  const bool hasResult = fit.method == Method::Inla ? !fit.summaries.empty()
                                                    : finished || fit.length > settings.drawsToBeat;
  if (folder.isWaiting() && !hasResult) {
    if (finished)
      folder.withdraw();
    return false;
  }
  try {
    folder.publish(fit, drawsOf(fit));
  } catch (const std::system_error &error) {
    Diagnostic(problem::kFailedWrite, {}, error.what())
        .hint(fmt::format("make room, and `lacewing resume {}` will complete the folder",
                          folder.folder.string()))
        .raise();
  }
  return true;
}

} // namespace lacewing
