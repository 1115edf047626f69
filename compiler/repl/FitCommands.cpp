#include "compiler/cli/CommandLine.h"
#include "compiler/cli/Commands.h"
#include "compiler/driver/Console.h"
#include "compiler/driver/FitFolder.h"
#include "compiler/driver/FitText.h"
#include "compiler/posterior/Comparison.h"
#include "compiler/repl/Commands.h"
#include "compiler/repl/Entry.h"
#include "compiler/repl/Problems.h"
#include "compiler/repl/Workbench.h"
#include "compiler/report/Report.h"
#include "runtime/output/FieldWriter.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>

namespace lacewing {
namespace {

constexpr const char *kModelName = "<model>";

/// The command line that would do the same. A fit at the prompt is by MCMC unless the options say
/// otherwise, since most commands need draws.
Invocation invocationOf(const Workbench &bench, const std::string &subcommand,
                        const std::vector<std::string> &options) {
  std::vector<std::string> arguments{subcommand, kModelName};
  std::ranges::copy(bench.draft.recipe.arguments, std::back_inserter(arguments));
  for (const auto &[name, kind] : bench.samplers)
    arguments.push_back(fmt::format("--sampler={}={}", name, kind));
  if (std::ranges::none_of(options,
                           [](const std::string &word) { return word.starts_with("--method"); }))
    arguments.emplace_back("--method=mcmc");
  const ModelRequest before = parseArguments(arguments).model;
  std::ranges::copy(options, std::back_inserter(arguments));
  Invocation invocation = parseArguments(arguments);
  if (const ModelRequest &after = invocation.model;
      after.data != before.data || after.includes != before.includes ||
      after.inits != before.inits || after.settings != before.settings)
    Diagnostic(problem::kBadCommand, {}, "fit [OPTIONS]")
        .hint("files and data are given by `load`, `data` and `set`")
        .raise();
  invocation.fit.inits = bench.draft.inits;
  invocation.fit.keepJoint = true;
  return invocation;
}

Study studyFor(const Workbench &bench, const Invocation &invocation) {
  Study study = bench.study();
  study.binding = invocation.model.binding;
  return study;
}

/// A long table would push the verdict and the model off the screen.
void printBriefly(const Fit &fit) {
  constexpr std::size_t kMostRows = 40;
  if (fit.summaries.size() <= kMostRows)
    return printFit(fit);
  Fit head = fit;
  head.summaries.resize(kMostRows);
  printFit(head);
  fmt::print("These are the first {} of {} values; `summary` shows all.\n", kMostRows,
             fit.summaries.size());
}

void makeTrial(Workbench &bench, const std::string &subcommand,
               const std::vector<std::string> &options) {
  const Invocation invocation = invocationOf(bench, subcommand, options);
  auto trial = std::make_shared<Trial>();
  trial->draft = {studyFor(bench, invocation), bench.draft.inits, bench.draft.recipe};
  trial->options = invocation.fit;
  trial->fitter =
      std::make_unique<Fitter>(compileFor(trial->draft.study, trial->options, bench.warnings),
                               trial->options, bench.warnings);
  if (invocation.out)
    prepareFolder(*invocation.out, invocation.overwrite);
  trial->fitter->run(ConsoleWatch(bench.warnings, invocation.maxSeconds));
  flushWarnings(bench.warnings);
  if (interrupted()) {
    fmt::print("Interrupted{}.\n", bench.current ? "; the last fit is still the current one" : "");
    return;
  }
  trial->fit.codings = findCodings(trial->fitter->program(), trial->draft.study.data);
  trial->fit.recipe = {
      invocation.arguments, {std::filesystem::current_path()}, bench.draft.recipe.inputs};
  trial->fit.recipe.add({kModelName, trial->draft.study.text->text}, InputKind::Model);
  trial->update();
  if (!bench.current || bench.current->fit.codings != trial->fit.codings)
    fmt::print(stderr, "{}", describeCodings(trial->fit.codings));
  bench.current = trial;
  bench.jagsIsCurrent = false;
  if (trial->options.criteria && trial->fit.method == Method::Mcmc)
    reportingErrors(bench.warnings, [&] { trial->criteria(bench.warnings); });
  printBriefly(trial->fit);
  if (invocation.out)
    writeFit(*invocation.out, trial->fit);
}

void fit(Workbench &bench, const Entry &entry) {
  makeTrial(bench, "run", entry.words());
  bench.fitOptions = entry.words();
}

void refit(Workbench &bench, const Entry &entry) {
  if (!entry.words().empty())
    refuseUsage(entry);
  makeTrial(bench, "run", bench.fitOptions);
}

void simulate(Workbench &bench, const Entry &entry) { makeTrial(bench, "simulate", entry.words()); }

void explainPlan(Workbench &bench, const Entry &entry) {
  const Invocation invocation = invocationOf(bench, "explain", entry.words());
  fmt::print("{}", explainStudy(studyFor(bench, invocation), invocation, bench.warnings));
}

void more(Workbench &bench, const Entry &entry) {
  constexpr std::int64_t kMostAdded = 100'000'000;
  Trial &trial = bench.trial();
  if (!trial.fitter->hasChains())
    Diagnostic(problem::kNotYet, {}, "chain")
        .hint("this fit is by INLA; `fit` makes one by MCMC")
        .raise();
  std::int64_t count = std::max<std::int64_t>(trial.fit.length, 100);
  const std::string_view text = entry.rest.text();
  if (!text.empty() && (std::from_chars(text.begin(), text.end(), count).ptr != text.end() ||
                        count < 1 || count > kMostAdded))
    refuseUsage(entry);
  trial.fitter->drawMore(count, ConsoleWatch(bench.warnings));
  trial.update();
  trial.fit.recipe.extensions.push_back({trial.fit.length});
  printBriefly(trial.fit);
}

void chooseSampler(Workbench &bench, const Entry &entry) {
  const std::vector<std::string> words = entry.words();
  if (words.empty()) {
    for (const auto &[name, kind] : bench.samplers)
      fmt::print("{}: {}\n", name, kind);
    return;
  }
  if (words.size() != 2 && words.size() != 3)
    refuseUsage(entry);
  if (words[1] == "auto") {
    bench.samplers.erase(words[0]);
    return;
  }
  const std::string kind = fmt::to_string(fmt::join(words.begin() + 1, words.end(), ":"));
  static_cast<void>(
      parseArguments({"run", kModelName, fmt::format("--sampler={}={}", words[0], kind)}));
  bench.samplers[words[0]] = kind;
}

void keep(Workbench &bench, const Entry &entry) {
  static_cast<void>(bench.trial());
  if (!bench.kept.insert_or_assign(onlyWord(entry), bench.current).second)
    fmt::print("replaced the fit of that name\n");
}

void use(Workbench &bench, const Entry &entry) {
  bench.current = bench.named(onlyWord(entry));
  bench.jagsIsCurrent = false;
  bench.edit([&](Draft &draft) {
    draft = bench.current->draft;
    draft.study.binding.ignoreObservations = false;
  });
}

void listFits(Workbench &bench, const Entry &) {
  for (const auto &[name, trial] : bench.kept)
    fmt::print("{}{}: {}\n", printable(name), trial == bench.current ? " (current)" : "",
               trial->fit.verdict.text);
}

void showCriteria(Workbench &bench, const Entry &) {
  fmt::print("{}", describeCriteria(bench.trial().criteria(bench.warnings)));
}

void compare(Workbench &bench, const Entry &entry) {
  std::string list(entry.rest.text());
  std::ranges::replace(list, ',', ' ');
  std::vector<std::string> names = Entry("compare " + list).words();
  if (names.empty())
    std::ranges::copy(std::views::keys(bench.kept), std::back_inserter(names));
  if (names.empty())
    Diagnostic(problem::kNotYet, {}, "kept fit").hint("`keep NAME` names the current fit").raise();
  std::vector<Candidate> candidates;
  for (const std::string &name : names)
    candidates.push_back(
        {name, bench.named(name)->criteria(bench.warnings), bench.named(name)->fit.verdict});
  if (entry.words().empty() && !bench.jagsIsCurrent &&
      std::ranges::count(std::views::values(bench.kept), bench.current) == 0)
    candidates.push_back(
        {"current", bench.trial().criteria(bench.warnings), bench.trial().fit.verdict});
  fmt::print("{}", compareFits(std::move(candidates)));
}

void writeFolder(Workbench &bench, const Entry &entry) {
  const auto [folder, overwrite] = destinationOf(entry);
  const Fit &result = bench.trial().fit;
  prepareFolder(folder, overwrite);
  writeFit(folder, result);
  if (std::ranges::count(result.recipe.arguments, Draft::kUnrecorded) > 0 && !result.criteria)
    fmt::print(stderr, "note: no file holds these data, so `lacewing compare` can use the folder "
                       "only if `criteria` comes before `write`\n");
}

void writeReport(Workbench &bench, const Entry &entry) {
  const auto [file, overwrite] = destinationOf(entry);
  const Trial &trial = bench.trial();
  if (!overwrite && !isFreeForReport(file))
    refuseToReplace(file);
  runtime::writeText(file, makeReport({&trial.fit, 1}, &trial.draft.study, trial.options,
                                      ConsoleWatch(bench.warnings)));
}

} // namespace

std::span<const Command> fitCommands() {
  using enum Command::Takes;
  static constexpr std::array<Command, 13> kCommands{
      {{"fit [OPTIONS]", "fit the model by MCMC; takes the options of `lacewing run`", Options,
        fit},
       {"refit", "fit it with the same options as last time", Nothing, refit},
       {"more [DRAWS]", "add draws to each chain; by default as many as it has", Nothing, more},
       {"explain [OPTIONS]", "show how it would be fitted, and why", Options, explainPlan},
       {"simulate [OPTIONS]", "draw from the prior, responses included", Options, simulate},
       {"sampler [NAME KIND [WIDTH]]", "choose gibbs, metropolis, joint, slice, nuts or auto",
        Expressions, chooseSampler},
       {"criteria", "find DIC, WAIC, LOO and the marginal likelihood", Nothing, showCriteria},
       {"keep NAME", "name the current fit", Nothing, keep},
       {"use NAME", "return to a kept fit, and to its model and data", Fits, use},
       {"fits", "list the kept fits", Nothing, listFits},
       {"compare [NAME...]", "rank kept fits by how well they predict", Fits, compare},
       {"write DIR [--overwrite]", "keep the current fit in a folder, as `--out` does", Files,
        writeFolder},
       {"report FILE [--overwrite]", "write the current fit as an HTML page", Files, writeReport}}};
  return kCommands;
}

} // namespace lacewing
