#include "compiler/cli/CommandLine.h"

#include "compiler/cli/Commands.h"
#include "compiler/cli/KeptCommands.h"
#include "compiler/cli/Problems.h"
#include "compiler/cli/ReportCommand.h"
#include "compiler/driver/RunRecord.h"
#include "compiler/script/Programs.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <random>
#include <regex>
#include <thread>

namespace lacewing {
namespace {

/// An option whose value is one of a few words.
template <class Value, class Target>
void addChoice(CLI::App &command, const std::string &name, Target &target,
               const std::map<std::string, Value> &choices, const std::string &description) {
  std::vector<std::string> words;
  for (const auto &[word, value] : choices)
    words.push_back(word);
  command
      .add_option_function<std::string>(
          name, [&target, choices](const std::string &word) { target = choices.at(word); },
          description)
      ->check(CLI::IsMember(words));
}

template <class Number, class Target>
CLI::Option *addNumber(CLI::App &command, const std::string &name, Target &target, Number least,
                       Number most, const std::string &description) {
  return command
      .add_option_function<Number>(
          name, [&target](Number value) { target = value; }, description)
      ->check(CLI::Range(least, most).description(""));
}

template <class Target>
CLI::Option *addRepeatable(CLI::App &command, const std::string &name, Target &target,
                           const std::string &description) {
  return command.add_option(name, target, description)->allow_extra_args(false);
}

void addModelOptions(CLI::App &command, Invocation &invocation) {
  ModelRequest &model = invocation.model;
  command.add_option("MODEL", model.model, "The model file")->required()->type_name("");
  command.add_option("DATA", model.data, "Data files: R dump, WinBUGS, JSON, CSV or TSV")
      ->type_name("");
  addRepeatable(command, "--set", model.settings, "Give a scalar of the data")
      ->type_name("NAME=VALUE");
  addRepeatable(command, "--include", model.includes, "A file of distributions and functions")
      ->type_name("FILE");
  addChoice<Dialect>(
      command, "--dialect", model.binding.dialect,
      {{"jags", Dialect::Jags}, {"bugs", Dialect::Bugs}, {"nimble", Dialect::Nimble}},
      "Needed only where the text has two meanings");
  addChoice<ElementOrder>(command, "--order", model.order,
                          {{"row", ElementOrder::RowMajor}, {"column", ElementOrder::ColumnMajor}},
                          "How values fill an array, where the file leaves it in doubt");
  addRepeatable(command, "--inits", model.inits,
                "Starting values; the chains take the files in turn")
      ->type_name("FILE");
  addNumber<std::int64_t>(command, "--seed", invocation.fit.seed, 0, std::int64_t{1} << 53,
                          "Makes the result repeatable");
}

void addSampler(const std::string &choice, PlanOptions &plan) {
  static const std::regex form("([^=]{1,200})=([a-z]{1,20})(:(.{1,40}))?");
  std::smatch parts;
  if (std::regex_match(choice, parts, form) && samplerNames().contains(parts[2])) {
    const SamplerKind kind = plan.samplers[parts[1]] = samplerNames().at(parts[2]);
    plan.widths.erase(parts[1]);
    if (!parts[3].matched)
      return;
    double &width = plan.widths[parts[1]];
    if ((kind == SamplerKind::Metropolis || kind == SamplerKind::JointMetropolis) &&
        CLI::detail::lexical_cast(parts[4].str(), width) && runtime::isPositiveFinite(width))
      return;
    throw CLI::ValidationError(
        "--sampler",
        fmt::format(
            "in `{}`: only metropolis and joint take a width, which must be a positive number",
            choice));
  }
  std::string kinds;
  for (const auto &[name, value] : samplerNames())
    kinds += (kinds.empty() ? "" : ", ") + name;
  throw CLI::ValidationError(
      "--sampler", fmt::format("`{}` is not NAME=KIND, with KIND one of {}", choice, kinds));
}

void addPlanOptions(CLI::App &command, FitOptions &fit) {
  addRepeatable(command, "--monitor", fit.monitors,
                "What to report, such as a,b[2] (top-level parameters and computed scalars)")
      ->type_name("LIST");
  addChoice<Method>(command, "--method", fit.plan.method,
                    {{"auto", Method::Auto}, {"mcmc", Method::Mcmc}, {"inla", Method::Inla}},
                    "auto uses INLA where it passes its error check; mcmc makes no approximation");
  command
      .add_option_function<std::vector<std::string>>(
          "--sampler",
          [&fit](const std::vector<std::string> &choices) {
            for (const std::string &choice : choices)
              addSampler(choice, fit.plan);
          },
          "Override the plan for a variable; metropolis:0.5 also fixes the width of proposals")
      ->allow_extra_args(false)
      ->type_name("NAME=KIND");
}

void addOut(CLI::App &command, Invocation &invocation, const std::string &kind,
            const std::string &description) {
  command
      .add_option_function<std::string>(
          "--out", [&](const std::string &path) { invocation.out = path; }, description)
      ->type_name(kind);
}

constexpr std::int64_t kMostIterations = 1'000'000'000;

/// Those that a run may be given again when it resumes.
void addLengthOptions(CLI::App &command, Invocation &invocation) {
  FitOptions &fit = invocation.fit;
  addNumber(command, "--ess", fit.ess, 10.0, 1e7,
            "Run until each monitor has this bulk and tail ESS (1000)");
  addNumber<std::int64_t>(command, "--draws", fit.draws, 1, kMostIterations,
                          "Keep this many draws a chain, converged or not");
  addNumber(command, "--threads", fit.threads, 1, 1024, "Threads (all processors)");
  addNumber(command, "--max-time", invocation.maxSeconds, 0.0, 1e9, "Stop after this many seconds");
  addNumber(command, "--checkpoint-every", invocation.checkpointSeconds, 0.0, 1e9,
            "Seconds between checkpoints (5, or more if they are costly)");
}

void addRunOptions(CLI::App &command, Invocation &invocation) {
  FitOptions &fit = invocation.fit;
  addLengthOptions(command, invocation);
  addNumber(command, "--chains", fit.chains, 1, 1024, "Chains (4)");
  addNumber<std::int64_t>(command, "--warmup", fit.warmup, 0, kMostIterations,
                          "Warm-up iterations (300, repeated if needed)");
  addNumber<std::int64_t>(command, "--thin", fit.thin, 1, 1'000'000,
                          "Iterations for each kept draw (1, raised if chains mix slowly)");
  addOut(command, invocation, "DIR", "Keep the fit in this folder");
  using enum runtime::Strategy;
  addChoice<runtime::Strategy>(
      command, "--strategy", fit.strategy,
      {{"gaussian", Gaussian}, {"simplified", Simplified}, {"laplace", Laplace}},
      "A classical way to find INLA's marginals, in place of the corrected one");
  command.add_flag("--criteria", fit.criteria, "Find DIC, WAIC, LOO and the marginal likelihood");
  command.add_flag("--overwrite", invocation.overwrite,
                   "Replace a fit that the folder already holds");
}

/// The subcommands and their options, which write to `invocation`.
class Parser {
public:
  using Command = ExitStatus (*)(Invocation &, Warnings &);

  Parser()
      : app("Fits Bayesian models written in the BUGS language. With no arguments, it starts a "
            "prompt.",
            "lacewing") {
    invocation.fit.seed = std::random_device()() % 1'000'000'000;
    invocation.fit.threads = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
    app.set_version_flag("--version", fmt::format("lacewing {}", version()));
    app.require_subcommand(1);
    addModelCommands();
    addKeptCommands();
    addScriptCommand();
  }

  /// Throws CLI::ParseError.
  Command parse(std::vector<std::string> arguments) {
    invocation.arguments = arguments;
    std::ranges::reverse(arguments);
    app.parse(arguments);
    invocation.model.binding.seed = invocation.fit.seed;
    if (app.got_subcommand("simulate")) {
      invocation.model.binding.ignoreObservations = invocation.fit.everyNode = true;
      invocation.fit.plan.method = Method::Mcmc;
    }
    return commands.at(app.get_subcommands().at(0));
  }

  Invocation invocation;
  CLI::App app;

private:
  CLI::App &add(const std::string &name, const std::string &description, Command command) {
    CLI::App *subcommand = app.add_subcommand(name, description);
    commands[subcommand] = command;
    return *subcommand;
  }

  void addModelCommands() {
    CLI::App &run = add("run", "Fit a model and print a summary", runCommand);
    CLI::App &check = add("check", "Report errors only", checkCommand);
    CLI::App &explain = add("explain", "Show the plan and its reasons", explainCommand);
    CLI::App &simulate = add("simulate", "Draw from the prior, responses included", runCommand);
    for (CLI::App *command : {&run, &simulate, &check, &explain})
      addModelOptions(*command, invocation);
    for (CLI::App *command : {&run, &simulate, &explain})
      addPlanOptions(*command, invocation.fit);
    addRunOptions(run, invocation);
    addRunOptions(simulate, invocation);
    using Emit = Invocation::Emit;
    addChoice<Emit>(
        explain, "--emit", invocation.emit,
        {{"ast", Emit::Ast}, {"ir", Emit::Ir}, {"llvm", Emit::Llvm}, {"asm", Emit::Asm}},
        "Show a stage of compilation instead");
  }

  /// A command that reads from `fewest` to `most` kept fits.
  CLI::App &addKept(const std::string &name, const std::string &description, Command command,
                    int fewest = 1, int most = 1) {
    CLI::App &subcommand = add(name, description, command);
    subcommand.add_option("DIR", invocation.folders, "A folder that `run --out` wrote")
        ->required()
        ->expected(fewest, most)
        ->allow_extra_args(false)
        ->type_name("");
    return subcommand;
  }

  void addKeptCommands() {
    addKept("summary", "Print the summary of a kept fit", summaryCommand)
        .add_flag("--criteria", invocation.fit.criteria,
                  "Add DIC, WAIC, LOO and the marginal likelihood");
    addLengthOptions(
        addKept("resume", "Go on with an unfinished fit, or extend a finished one", resumeCommand),
        invocation);
    addKept("compare", "Rank kept fits by how well they predict", compareCommand, 1, 100)
        .get_option("DIR")
        ->allow_extra_args(true);
    CLI::App &report = addKept("report", "Write a page on a kept fit, or on INLA against MCMC",
                               reportCommand, 1, 2);
    report.get_option("DIR")->allow_extra_args(true);
    addOut(report, invocation, "FILE", "Write to this file, not to DIR/report.html");
    report.add_flag("--overwrite", invocation.overwrite, "Replace a file that is not a report");
    CLI::App &exporting =
        addKept("export", "Write the draws of a kept fit for other programs", exportCommand);
    using Format = Invocation::Format;
    addChoice<Format>(exporting, "--format", invocation.format,
                      {{"coda", Format::Coda}, {"stan", Format::Stan}},
                      "CODA (the default), or Stan's CSV, which ArviZ reads");
    exporting.add_flag("--log-lik", invocation.logLikelihoods,
                       "Add the log likelihood of each observation");
    addOut(exporting, invocation, "DIR", "Write to this folder, not to the fit's own");
    exporting.add_flag("--overwrite", invocation.overwrite, "Replace files of the same names");
  }

  void addScriptCommand() {
    CLI::App &command =
        add("script", "Run a JAGS, OpenBUGS or WinBUGS script",
            [](Invocation &given, Warnings &warnings) {
              return script::runScript(given.script, given.scriptSeed, given.fit.threads, warnings);
            });
    command.add_option("FILE", invocation.script, "The script")->required()->type_name("");
    addNumber<std::int64_t>(command, "--seed", invocation.scriptSeed, 0, std::int64_t{1} << 53,
                            "As if the script began with `set seed`");
    addNumber(command, "--threads", invocation.fit.threads, 1, 1024, "Threads (all processors)");
  }

  std::map<const CLI::App *, Command> commands;
};

} // namespace

Invocation parseArguments(std::vector<std::string> arguments) {
  Parser parser;
  try {
    parser.parse(std::move(arguments));
  } catch (const CLI::ParseError &error) {
    Diagnostic(problem::kBadOptions, {}, error.what()).raise();
  }
  return std::move(parser.invocation);
}

std::vector<std::string> optionNames(const std::string &subcommand) {
  const Parser parser;
  std::vector<std::string> names;
  for (const CLI::Option *option : parser.app.get_subcommand(subcommand)->get_options())
    names.push_back(option->get_name());
  return names;
}

int runCommandLine(std::vector<std::string> arguments) {
  Parser parser;
  Parser::Command command = nullptr;
  try {
    command = parser.parse(std::move(arguments));
  } catch (const CLI::ParseError &error) {
    return static_cast<int>(parser.app.exit(error) == 0 ? ExitStatus::Fitted
                                                        : ExitStatus::BadUsage);
  }
  Warnings warnings;
  ExitStatus status = ExitStatus::BadInput;
  reportingErrors(warnings, [&] { status = command(parser.invocation, warnings); });
  return static_cast<int>(status);
}

} // namespace lacewing
