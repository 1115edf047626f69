#include "compiler/driver/CommandLine.h"

#include "compiler/driver/Commands.h"
#include "compiler/driver/FitFolder.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <random>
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
  addRepeatable(command, "--inits", invocation.inits,
                "Starting values; the chains take the files in turn")
      ->type_name("FILE");
  addNumber<std::int64_t>(command, "--seed", invocation.fit.seed, 0, std::int64_t{1} << 53,
                          "Makes the result repeatable");
}

void addSampler(const std::string &choice, PlanOptions &plan) {
  const std::size_t equals = choice.find('=');
  const auto kind =
      samplerNames().find(equals == std::string::npos ? "" : choice.substr(equals + 1));
  if (kind != samplerNames().end()) {
    plan.samplers[choice.substr(0, equals)] = kind->second;
    return;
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
          "Override the plan for a variable")
      ->allow_extra_args(false)
      ->type_name("NAME=KIND");
}

void addRunOptions(CLI::App &command, Invocation &invocation) {
  constexpr std::int64_t kMostIterations = 1'000'000'000;
  FitOptions &fit = invocation.fit;
  addNumber(command, "--ess", fit.ess, 10.0, 1e7,
            "Run until each monitor has this bulk and tail ESS (1000)");
  addNumber(command, "--chains", fit.chains, 1, 1024, "Chains (4)");
  addNumber<std::int64_t>(command, "--warmup", fit.warmup, 0, kMostIterations,
                          "Warm-up iterations (300, repeated if needed)");
  addNumber<std::int64_t>(command, "--draws", fit.draws, 1, kMostIterations,
                          "Keep this many draws a chain, converged or not");
  addNumber<std::int64_t>(command, "--thin", fit.thin, 1, 1'000'000,
                          "Iterations for each kept draw (1, raised if chains mix slowly)");
  addNumber(command, "--threads", fit.threads, 1, 1024, "Threads (all processors)");
  addNumber(command, "--max-time", invocation.maxSeconds, 0.0, 1e9, "Stop after this many seconds");
  command
      .add_option_function<std::string>(
          "--out", [&](const std::string &path) { invocation.out = path; },
          "Keep the fit in this folder")
      ->type_name("DIR");
  using enum runtime::Strategy;
  addChoice<runtime::Strategy>(
      command, "--strategy", fit.strategy,
      {{"gaussian", Gaussian}, {"simplified", Simplified}, {"laplace", Laplace}},
      "A classical way to find INLA's marginals, in place of the corrected one");
  command.add_flag("--criteria", invocation.criteria, "With INLA, find DIC, WAIC, CPO and PIT");
  command.add_flag("--overwrite", invocation.overwrite,
                   "Replace a fit that the folder already holds");
}

ExitStatus execute(int argc, char **argv, Warnings &warnings) {
  Invocation invocation;
  invocation.fit.seed = std::random_device()() % 1'000'000'000;
  invocation.fit.threads = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));

  CLI::App app("Fits Bayesian models written in the BUGS language.", "lacewing");
  app.set_version_flag("--version", fmt::format("lacewing {}", version()));
  app.require_subcommand(1);
  CLI::App *run = app.add_subcommand("run", "Fit a model and print a summary");
  CLI::App *check = app.add_subcommand("check", "Report errors only");
  CLI::App *explain = app.add_subcommand("explain", "Show the plan and its reasons");
  CLI::App *simulate = app.add_subcommand("simulate", "Draw from the prior, responses included");
  for (CLI::App *command : {run, simulate, check, explain})
    addModelOptions(*command, invocation);
  for (CLI::App *command : {run, simulate, explain})
    addPlanOptions(*command, invocation.fit);
  addRunOptions(*run, invocation);
  addRunOptions(*simulate, invocation);
  using Emit = Invocation::Emit;
  addChoice<Emit>(*explain, "--emit", invocation.emit,
                  {{"ast", Emit::Ast}, {"ir", Emit::Ir}, {"llvm", Emit::Llvm}, {"asm", Emit::Asm}},
                  "Show a stage of compilation instead");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? ExitStatus::Fitted : ExitStatus::BadUsage;
  }
  invocation.model.binding.seed = invocation.fit.seed;
  invocation.model.binding.ignoreObservations = simulate->parsed();
  invocation.fit.everyNode = simulate->parsed();
  if (*simulate)
    invocation.fit.plan.method = Method::Mcmc;
  if (*run || *simulate)
    return runCommand(invocation, warnings);
  return *check ? checkCommand(invocation, warnings) : explainCommand(invocation, warnings);
}

} // namespace

int runCommandLine(int argc, char **argv) {
  Warnings warnings;
  std::string failure;
  ExitStatus status = ExitStatus::BadInput;
  try {
    status = execute(argc, argv, warnings);
  } catch (const InputError &error) {
    failure = render(error.diagnostic, "error");
  } catch (const std::system_error &error) {
    failure = fmt::format("error: {}\n", error.what());
  } catch (const std::bad_alloc &) {
    failure = "error: there is not enough memory for this model\n";
  } catch (const std::exception &error) {
    failure = fmt::format("internal error, a fault of lacewing's: {}\n", error.what());
  }
  flushWarnings(warnings);
  fmt::print(stderr, "{}", failure);
  return static_cast<int>(status);
}

} // namespace lacewing
