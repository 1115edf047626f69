#include "compiler/cli/KeptCommands.h"

#include "compiler/cli/Commands.h"
#include "compiler/cli/KeptFit.h"
#include "compiler/cli/Problems.h"
#include "compiler/driver/FitFolder.h"
#include "compiler/driver/FitText.h"
#include "compiler/posterior/Comparison.h"
#include "compiler/posterior/Criteria.h"
#include "runtime/output/Coda.h"
#include "runtime/output/StanCsv.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

namespace fs = std::filesystem;

ExitStatus statusOf(const Verdict &verdict) {
  return verdict.trusted ? ExitStatus::Fitted : ExitStatus::Untrusted;
}

Candidate assess(KeptFit &kept, Warnings &warnings) {
  if (kept.fit.criteria)
    return {kept.folder.string(), *kept.fit.criteria, kept.fit.verdict};
  const Drawn drawn = kept.drawn(warnings);
  return {kept.folder.string(),
          findCriteria(kept.origin().study, kept.origin().options, kept.fit, drawn.joint,
                       ConsoleWatch(warnings)),
          kept.fit.verdict.trusted ? drawn.fit.verdict : kept.fit.verdict};
}

/// The fit with its draws, and with the log likelihoods as further monitors if they are wanted.
Fit drawsToExport(KeptFit &kept, bool logLikelihoods, Warnings &warnings) {
  if (kept.fit.method == Method::Mcmc && !logLikelihoods) {
    readDraws(kept.folder, kept.fit, [](std::size_t) { return true; });
    return std::move(kept.fit);
  }
  if (kept.fit.method == Method::Inla)
    fmt::print(stderr, "note: INLA has no draws, so these are by MCMC\n");
  auto [fit, joint] = kept.drawn(warnings);
  if (!logLikelihoods)
    return std::move(fit);
  if (std::cmp_not_equal(joint.length(), fit.length))
    Diagnostic(problem::kBadOptions, {},
               "`--log-lik` needs every draw of every parameter, which is too much for memory")
        .hint("fit again with fewer draws")
        .raise();
  for (int count = 0; runtime::Series & series : findLogLikelihoods(kept.origin().study, joint)) {
    fit.summaries.push_back({fmt::format("log_lik[{}]", ++count)});
    for (std::size_t chain = 0; chain < fit.draws.size(); ++chain)
      fit.draws[chain].push_back(std::move(series.chains[chain]));
  }
  return std::move(fit);
}

void exportCoda(const Fit &fit, std::span<const fs::path> files) {
  std::vector<runtime::CodaTrace> traces;
  for (std::size_t k = 0; k < fit.summaries.size(); ++k) {
    traces.push_back({fit.summaries[k].name, 1, fit.thin});
    for (const auto &chain : fit.draws)
      traces.back().chains.emplace_back(chain[k]);
  }
  runtime::writeCoda(files.back(), files.first(fit.draws.size()), traces);
}

void exportStan(const Fit &fit, std::span<const fs::path> files) {
  std::vector<std::string> names(fit.summaries.size());
  std::ranges::transform(fit.summaries, names.begin(), &runtime::NamedSummary::name);
  names = runtime::stanNames(names);
  for (std::size_t chain = 0; chain < files.size(); ++chain)
    runtime::writeStanCsv(
        files[chain], chain, names,
        std::vector<std::span<const double>>(fit.draws[chain].begin(), fit.draws[chain].end()));
}

} // namespace

ExitStatus summaryCommand(Invocation &invocation, Warnings &warnings) {
  KeptFit kept(invocation.folders[0]);
  if (invocation.fit.criteria && !kept.fit.inla.fit.criteria)
    kept.fit.criteria = assess(kept, warnings).criteria;
  printFit(kept.fit);
  return statusOf(kept.fit.verdict);
}

ExitStatus compareCommand(Invocation &invocation, Warnings &warnings) {
  std::vector<KeptFit> kept(invocation.folders.begin(), invocation.folders.end());
  std::vector<Candidate> candidates;
  for (KeptFit &one : kept)
    candidates.push_back(assess(one, warnings));
  fmt::print("{}", compareFits(candidates));
  return statusOf(
      {std::ranges::all_of(candidates, [](const Candidate &fit) { return fit.verdict.trusted; })});
}

ExitStatus exportCommand(Invocation &invocation, Warnings &warnings) {
  KeptFit kept(invocation.folders[0]);
  const Fit fit = drawsToExport(kept, invocation.logLikelihoods, warnings);
  const fs::path folder = invocation.out.value_or(kept.folder);
  const bool coda = invocation.format == Invocation::Format::Coda;
  std::vector<fs::path> files;
  const auto fileOf = [&](std::size_t chain) {
    return folder /
           (coda ? fmt::format("CODAchain{}.txt", chain) : fmt::format("stan-{}.csv", chain));
  };
  for (std::size_t chain = 1; chain <= fit.draws.size(); ++chain)
    files.push_back(fileOf(chain));
  if (coda)
    files.push_back(folder / "CODAindex.txt");
  for (const fs::path &file : files)
    if (!invocation.overwrite && fs::exists(file))
      Diagnostic(problem::kExportExists, {}, file.string())
          .hint("choose another folder with `--out`, or add `--overwrite`")
          .raise();
  fs::create_directories(folder);
  (coda ? exportCoda : exportStan)(fit, files);
  // Readers would take further chains of an earlier export for this fit's.
  for (std::size_t chain = fit.draws.size() + 1; invocation.overwrite && fs::exists(fileOf(chain));
       ++chain)
    fs::remove(fileOf(chain));
  for (const fs::path &file : files)
    fmt::print("{}\n", file.string());
  if (!fit.verdict.trusted)
    fmt::print(stderr, "{}\n", printable(fit.verdict.text));
  return statusOf(fit.verdict);
}

} // namespace lacewing
