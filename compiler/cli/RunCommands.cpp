#include "compiler/cli/CommandLine.h"
#include "compiler/cli/Commands.h"
#include "compiler/cli/Problems.h"
#include "compiler/driver/FitFolder.h"
#include "compiler/driver/FitText.h"
#include "compiler/driver/KeptRun.h"
#include "compiler/posterior/Criteria.h"

namespace lacewing {
namespace {

/// A fit on its way from inputs that have been read to the terminal and the folder.
class Job {
public:
  Job(const Invocation &invocation, Warnings &messages)
      : settings{invocation.checkpointSeconds}, warnings(messages),
        watch(messages, invocation.maxSeconds) {}

  /// Puts the recipe on disk, if there is a folder.
  void announce(bool spareEarlier) {
    origin.seconds["read"] = stopwatch.lap();
    if (folder)
      folder->announce(withOrigin({.status = Fit::Status::Running, .seed = options.seed}, origin),
                       spareEarlier);
  }

  ExitStatus carryOut(bool resuming) {
    options.keepJoint = options.criteria;
    options.extensions = origin.recipe.extensions;
    ir::Program program = compileFor(study, options, warnings);
    origin.seconds["bind"] = stopwatch.lap();
    origin.codings = showCodings(program, study.data);
    if (!options.criteria)
      study = {}; // the program has its own copy of the data
    catchInterrupts(true);
    Fitter fitter(std::move(program), options, warnings);
    std::optional<KeptRun> keeper;
    if (folder)
      keeper.emplace(*folder, fitter, origin, settings, watch, warnings);
    if (const auto restart = resuming ? keeper->restore() : std::nullopt)
      fmt::print(stderr, "note: {}\n", *restart);
    fitter.run(watch);
    hasRun = true;
    if (keeper)
      keeper->keepLastState();
    Fit fit = withOrigin(fitter.outline(), origin);
    if (options.criteria && fitter.hasChains())
      addCriteria(fitter.jointDraws(), fit);
    report(fit, keeper);
    if (interrupted())
      return ExitStatus::Interrupted;
    return fit.verdict.trusted ? ExitStatus::Fitted : ExitStatus::Untrusted;
  }

  Study study;
  FitOptions options;
  Fit origin;
  std::optional<FolderWriter> folder;
  KeptRun::Settings settings;
  bool hasRun = false;

private:
  /// A fit is worth keeping without them.
  void addCriteria(const JointDraws &draws, Fit &fit) {
    try {
      stopwatch.lap();
      if (!draws.chains.empty())
        fit.criteria = findCriteria(study, options, fit, draws, watch);
      fit.seconds["criteria"] = stopwatch.lap();
    } catch (const InputError &error) {
      fit.notes.emplace_back(error.what());
    }
    if (watch.mustStop())
      fit.status = Fit::Status::Stopped;
  }

  /// The files come first, as printing to a closed pipe ends the program. If they fail, the summary
  /// is still printed.
  void report(const Fit &fit, std::optional<KeptRun> &keeper) {
    std::exception_ptr failure;
    bool kept = true;
    try {
      kept = !keeper || keeper->finish(fit);
    } catch (...) {
      failure = std::current_exception();
    }
    watch.clear();
    flushWarnings(warnings);
    printFit(fit);
    std::fflush(stdout);
    if (failure)
      std::rethrow_exception(failure);
    if (!kept)
      fmt::print(
          stderr,
          "note: the earlier fit stays in the folder, as this run has too little to replace it\n");
    if (keeper && fit.status == Fit::Status::Stopped)
      fmt::print(stderr, "note: `lacewing resume {}` goes on with this run\n",
                 printable(folder->folder.string()));
  }

  Warnings &warnings;
  ConsoleWatch watch;
  Stopwatch stopwatch;
};

/// Adds what `--draws` and `--ess` ask for to the recipe. Returns whether that is anything new.
bool addExtension(Fit &fit, const Invocation &invocation) {
  const Extension wanted{invocation.fit.draws, invocation.fit.ess};
  const auto refuse = [&](const std::string &why, const std::string &advice) {
    Diagnostic(problem::kCannotExtend, {}, invocation.folders[0].string(), why)
        .hint(advice)
        .raise();
  };
  std::vector<Extension> &extensions = fit.recipe.extensions;
  if (wanted == Extension() || (!extensions.empty() && extensions.back() == wanted))
    return false;
  if (fit.method == Method::Inla && fit.status == Fit::Status::Finished)
    refuse("it is by INLA, and has no draws", "for draws, run it with `--method mcmc`");
  if (wanted.draws.value_or(fit.length) < fit.length)
    refuse(fmt::format("each chain has {} draws already", fit.length), "`--draws` gives the total");
  extensions.push_back(wanted);
  return true;
}

} // namespace

ExitStatus runCommand(Invocation &invocation, Warnings &warnings) {
  Job job(invocation, warnings);
  job.study = readInputs(invocation, job.origin.recipe, warnings);
  job.options = std::move(invocation.fit);
  if (invocation.out) {
    job.folder.emplace(*invocation.out);
    prepareFolder(*invocation.out, invocation.overwrite);
    job.folder->dropNext();
  }
  job.announce(job.folder && !kept::filesIn(*invocation.out).empty());
  try {
    return job.carryOut(false);
  } catch (const InputError &) {
    if (job.folder && !job.hasRun)
      job.folder->withdraw();
    throw;
  }
}

ExitStatus resumeCommand(Invocation &invocation, Warnings &warnings) {
  const std::filesystem::path &folder = invocation.folders[0];
  Job job(invocation, warnings);
  // Taking a folder would make it.
  if (std::error_code absent; std::filesystem::is_directory(folder, absent))
    job.folder.emplace(folder);
  Fit latest = readLatestRun(folder);
  Invocation first = parseArguments(latest.recipe.arguments);
  first.model.binding.seed = first.fit.seed = latest.seed;
  first.fit.threads = invocation.fit.threads;
  const ReadInput read = [&](const std::filesystem::path &path, InputKind) {
    return latest.recipe.recall(path);
  };
  for (const Recipe::Input &input : latest.recipe.inputs)
    if (input.text && !input.isTyped())
      static_cast<void>(latest.recipe.reread(input));
  job.study = readStudy(first.model, read, warnings);
  first.fit.inits = readInits(first.model, read, warnings);

  const bool finished = latest.status == Fit::Status::Finished;
  if (!addExtension(latest, invocation) && finished) {
    fmt::print(stderr, "note: the fit is finished{}\n",
               latest.method == Method::Inla ? "" : "; a higher `--draws` or `--ess` extends it");
    const Fit fit = readFit(folder);
    printFit(fit);
    return fit.verdict.trusted ? ExitStatus::Fitted : ExitStatus::Untrusted;
  }
  job.options = std::move(first.fit);
  job.origin.recipe = std::move(latest.recipe);
  job.settings = {invocation.checkpointSeconds ? invocation.checkpointSeconds
                                               : first.checkpointSeconds,
                  finished ? latest.length : 0};
  job.announce(latest.status != Fit::Status::Running ||
               std::filesystem::exists(folder / kept::kNextRecord));
  return job.carryOut(true);
}

} // namespace lacewing
