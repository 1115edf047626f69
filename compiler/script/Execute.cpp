#include "compiler/script/Execute.h"

#include "compiler/driver/Console.h"
#include "compiler/driver/FitText.h"
#include "compiler/script/BugsOutput.h"
#include "compiler/script/Forms.h"
#include "compiler/script/JagsOutput.h"
#include "compiler/script/ParseScript.h"
#include "compiler/script/Problems.h"
#include "runtime/output/FieldWriter.h"

#include <algorithm>

namespace lacewing::script {
namespace {

namespace fs = std::filesystem;

/// One command at work. Its messages are those of the program that it belongs to, which clients
/// look for.
class Execution {
public:
  Execution(Workspace &shared, const Command &given)
      : workspace(shared), command(given), study(shared.study),
        jags(given.language == Language::Jags) {}

  void run() {
    using enum Action;
    switch (command.action) {
    case ReadModel:
      return readModel();
    case ClearModel:
      return clearModel();
    case ReadData:
      return readDataFile();
    case WriteData:
      return writeData(workspace, command);
    case ClearData:
      study.data = {};
      return workspace.say("Clearing data table");
    case Compile:
      return compile();
    case ReadInits:
      return readStart();
    case WriteParameters:
      return writeParameters();
    case WriteStates:
      return writeStates();
    case Initialise:
      return initialise();
    case Adapt:
    case AdaptUntilTuned:
    case AdaptRegardless:
      return adapt();
    case Update:
      return update();
    case ThinUpdates:
      workspace.thinOfUpdates = thin();
      return;
    case SetMonitor:
      return setMonitor();
    case ClearMonitor:
      return clearMonitor();
    case WriteMonitors:
      return writeMonitors(workspace, command);
    case WriteCoda:
      return jags ? writeJagsCoda(workspace, command) : writeBugsCoda(workspace, command);
    case WriteSamplers:
      return writeSamplers();
    case ShowStatistics:
      return showStatistics(workspace, command);
    case FirstIteration:
      workspace.window.firstIteration = number();
      return;
    case LastIteration:
      workspace.window.lastIteration = number();
      return;
    case FirstChain:
      workspace.window.firstChain = command.chain.value_or(1);
      return;
    case LastChain:
      workspace.window.lastChain = command.chain.value_or(1);
      return;
    case ThinDraws:
      workspace.window.thin = thin();
      return;
    case Load:
      return load();
    case Unload:
      std::erase(workspace.modules, command.subject);
      return workspace.say("Unloading module: " + command.subject);
    case ListModules:
      return listModules();
    case ListFactories:
      return workspace.say(
          fmt::format("lacewing has no {} factories to choose among", command.type));
    case SetSeed:
      return setSeed();
    case WriteLog:
      return runtime::writeText(command.subject, workspace.log);
    case Run:
      return runNested();
    case ChangeDirectory:
      return changeDirectory();
    case ShowDirectory:
      return workspace.say(fs::current_path().string());
    case ListDirectory:
      return listDirectory();
    case Shell:
      return runShell();
    case Exit:
      workspace.exited = true;
      return;
    case Nothing:
      return;
    }
  }

private:
  [[nodiscard]] std::int64_t number() const { return command.number.value_or(1); }
  [[nodiscard]] std::int64_t thin() const { return command.thin.value_or(1); }

  /// From 0.
  [[nodiscard]] std::size_t chain() const {
    const auto chosen = static_cast<std::size_t>(command.chain.value_or(1));
    if (const std::size_t count = workspace.compiled().chainCount(); chosen > count)
      Diagnostic(problem::kNoSuchChain, {}, chosen, count).raise();
    return chosen - 1;
  }

  /// For what JAGS reports and then carries on from.
  void warn(Diagnostic diagnostic) {
    diagnostic.range = command.range;
    workspace.warnings.push_back(std::move(diagnostic));
  }

  void readModel() {
    Study read{.text = readSource(command.subject), .includes = study.includes};
    read.binding.dialect = jags ? study.binding.dialect : Dialect::Bugs;
    read.data.bugsForm = study.data.bugsForm;
    read.parse();
    study.text = read.text;
    study.file = std::move(read.file);
    workspace.model.reset();
    if (!jags) {
      study.data = {};
      workspace.say("model is syntactically correct");
    }
  }

  void clearModel() {
    workspace.model.reset();
    study.text = nullptr;
    study.file = {};
    workspace.say("Deleting model");
  }

  void readDataFile() {
    Dataset data = study.data;
    readData(readSource(command.subject), data, workspace.warnings);
    study.data = std::move(data);
    workspace.say(jags ? "Reading data file " + command.subject : "data loaded");
  }

  void compile() {
    if (!study.text && study.file.model.empty())
      Diagnostic(problem::kTooEarly, {}, "model to compile").raise();
    if (jags)
      workspace.say("Compiling model graph");
    Study own = study;
    if (!own.binding.dialect)
      own.binding.dialect =
          evidentDialect(own.file, own.data).value_or(jags ? Dialect::Jags : Dialect::Bugs);
    own.binding.seed = workspace.seed.value;
    workspace.model = std::make_unique<CompiledModel>(std::move(own), number(), workspace.seed,
                                                      workspace.threads, workspace.warnings);
    advanceSeed();
    workspace.adapting = true;
    workspace.lastVerdict.clear();
    fmt::print(stderr, "{}", describeCodings(findCodings(workspace.model->program(), study.data)));
    if (jags)
      showGraph(workspace);
    else
      workspace.say("model compiled");
  }

  /// So that the next model gets other random numbers.
  void advanceSeed() {
    workspace.seed.value = static_cast<std::uint32_t>(mixSeed(workspace.seed.value, 0));
  }

  void setSeed() {
    workspace.seed = {static_cast<std::uint64_t>(number()), true};
    if (workspace.model)
      workspace.model->setSeed(workspace.seed);
  }

  void readStart() {
    CompiledModel &model = workspace.compiled();
    const auto which = jags && !command.chain ? std::nullopt : std::optional(chain());
    Source source;
    try {
      source = readSource(command.subject);
    } catch (const InputError &error) {
      if (!jags)
        throw;
      return warn(error.diagnostic);
    }
    model.setStart(which, ChainStart::read(source, workspace.warnings), workspace.warnings);
    workspace.say(jags ? "Reading parameter file " + command.subject : "initial values loaded");
  }

  void initialise() {
    CompiledModel &model = workspace.compiled();
    if (jags)
      workspace.say("Initializing model");
    model.initialise();
    if (!jags)
      workspace.say("model is initialized");
    if (const std::optional<std::uint64_t> seed = model.unchosenSeed())
      workspace.say(fmt::format("   Seed: {}", *seed));
  }

  CompiledModel &initialised() {
    if (!workspace.compiled().isInitialised())
      initialise();
    return workspace.compiled();
  }

  /// Gives `work` a watch, then speaks up if the chains have failed.
  void sample(const std::function<void(CompiledModel &, const runtime::Watch &)> &work) {
    CompiledModel &model = initialised();
    work(model, ConsoleWatch(workspace.warnings));
    if (interrupted())
      workspace.say(fmt::format("Interrupted at iteration {}", model.iteration()));
    if (const std::optional<Verdict> fault = model.faultOfChains())
      workspace.pronounce(*fault);
  }

  void advance(std::int64_t count, std::int64_t each) {
    sample([&](CompiledModel &model, const auto &watch) { model.update(count, each, watch); });
    workspace.adapting &= count == 0;
  }

  /// The samplers are tuned before the first draw, for as long as they need.
  void adapt() {
    initialised();
    if (!workspace.adapting && command.action != Action::AdaptRegardless)
      return workspace.say("Adaptation skipped: model is not in adaptive mode.");
    workspace.say(fmt::format("Adapting {}", number()));
    advance(command.action == Action::AdaptUntilTuned ? 0 : number(), 1);
    workspace.adapting = false;
    workspace.say("Adaptation successful");
  }

  void update() {
    initialised();
    workspace.say(fmt::format("Updating {}", number()));
    advance(number(), command.language == Language::WinBugs ? workspace.thinOfUpdates : thin());
  }

  void setMonitor() {
    CompiledModel &model = workspace.compiled();
    try {
      model.addMonitor(command);
      workspace.adapting = false;
    } catch (const InputError &error) {
      warn(error.diagnostic);
    }
  }

  void clearMonitor() {
    if (!workspace.compiled().clearMonitors(command.subject, command.type) &&
        !command.subject.empty() && command.subject != "*")
      warn({problem::kNoSuchMonitor, {}, command.subject, command.type});
  }

  void writeParameters() {
    const std::size_t which = chain();
    sample([&](CompiledModel &model, const auto &watch) {
      if (const std::optional<Arrays> values = model.parametersOf(which, watch))
        runtime::writeText(command.subject, generatorDump(model.nextSeed(which)) + rDump(*values));
    });
  }

  void writeStates() {
    sample([&](CompiledModel &model, const auto &watch) {
      for (std::size_t which = 0; which < model.chainCount(); ++which)
        if (const std::optional<Arrays> values = model.parametersOf(which, watch))
          runtime::writeText(fmt::format("{}{}.txt", command.stem.value_or(""), which + 1),
                             bugsList(*values));
    });
  }

  void writeSamplers() {
    sample([&](CompiledModel &model, const auto &watch) {
      if (const SettledChains *chains = model.settledChains(watch))
        runtime::writeText(command.subject, chains->listSamplers());
    });
  }

  /// What the modules define is always there.
  void load() {
    const bool known = isModule(command.subject);
    if (known && std::ranges::count(workspace.modules, command.subject) == 0)
      workspace.modules.push_back(command.subject);
    workspace.say(
        fmt::format("Loading module: {}: {}", command.subject, known ? "ok" : "file not found"));
  }

  void listModules() {
    workspace.say("Modules:");
    for (const std::string &name : workspace.modules)
      workspace.say("  " + name);
  }

  void runNested() {
    if (workspace.depth >= kMostNestedScripts)
      Diagnostic(problem::kScriptsTooDeep, {}, kMostNestedScripts).raise();
    ++workspace.depth;
    try {
      executeScript(workspace, readSource(command.subject));
    } catch (...) {
      --workspace.depth;
      throw;
    }
    --workspace.depth;
  }

  void changeDirectory() const {
    std::error_code cause;
    fs::current_path(command.subject, cause);
    if (cause)
      throw std::system_error(cause, "cannot change to the folder " + command.subject);
  }

  void listDirectory() {
    std::set<std::string> names;
    for (const fs::directory_entry &entry : fs::directory_iterator("."))
      names.insert(entry.path().filename().string());
    for (const std::string &name : names)
      workspace.say(name);
  }

  /// The only place where lacewing starts a shell.
  void runShell() {
    flushWarnings(workspace.warnings);
    std::fflush(stdout);
    if (std::system(command.subject.c_str()) != 0)
      warn({problem::kCommandFailed, {}, "the shell command failed"});
  }

  Workspace &workspace;
  const Command &command;
  Study &study;
  bool jags;
};

} // namespace

void execute(Workspace &workspace, const Command &command) {
  try {
    Execution(workspace, command).run();
  } catch (InputError &error) {
    if (!error.diagnostic.range.file)
      error.diagnostic.range = command.range;
    throw;
  } catch (const std::system_error &error) {
    Diagnostic(problem::kCommandFailed, command.range, printable(error.what())).raise();
  }
}

void executeScript(Workspace &workspace, const Source &script) {
  for (const Command &command : parseScript(script))
    if (!workspace.exited && !interrupted())
      execute(workspace, command);
}

} // namespace lacewing::script
