#include "compiler/script/Forms.h"

#include <algorithm>
#include <array>

namespace lacewing::script {
namespace {

std::vector<Form> jagsForms() {
  using enum Action;
  using enum Argument;
  return {{"model in", ReadModel, {File}},
          {"model clear", ClearModel},
          {"data in", ReadData, {File}},
          {"data to", WriteData, {File}},
          {"data clear", ClearData},
          {"compile", Compile, {}, {Chains}},
          {"parameters in", ReadInits, {File}, {Chain}},
          {"inits in", ReadInits, {File}, {Chain}},
          {"parameters to", WriteParameters, {File}, {Chain}},
          {"initialize", Initialise},
          {"adapt", Adapt, {Count}, {Unused}},
          {"autoadapt", AdaptUntilTuned, {Count}, {Unused}},
          {"forceadapt", AdaptRegardless, {Count}, {Unused}},
          {"update", Update, {Count}, {Unused}},
          {"monitor", SetMonitor, {Variable}, {Thin, MonitorType}},
          {"monitor set", SetMonitor, {Variable}, {Thin, MonitorType}},
          {"monitor clear", ClearMonitor, {Variables}, {MonitorType}},
          {"monitors to", WriteMonitors, {File}, {MonitorType}},
          {"coda", WriteCoda, {Variables}, {Stem}},
          {"samplers to", WriteSamplers, {File}},
          {"load", Load, {Name}},
          {"unload", Unload, {Name}},
          {"list modules", ListModules},
          {"list factories", ListFactories, {}, {FactoryType}, "sampler"},
          {"set factory", Nothing, {Name, OnOrOff}, {FactoryType}},
          {"set seed", SetSeed, {Seed}},
          {"run", Run, {File}},
          {"cd", ChangeDirectory, {File}},
          {"pwd", ShowDirectory},
          {"dir", ListDirectory},
          {"system", Shell, {RestOfLine}},
          {"exit", Exit}};
}

std::vector<Form> withIgnored(std::vector<Form> forms,
                              std::initializer_list<std::string_view> ignored) {
  for (const std::string_view name : ignored)
    forms.push_back({name, Action::Nothing, {}, {Argument::Unused, Argument::Unused}});
  return forms;
}

std::vector<Form> openBugsForms() {
  using enum Action;
  using enum Argument;
  return withIgnored(
      {{"modelCheck", ReadModel, {File}},
       {"modelData", ReadData, {File}},
       {"modelCompile", Compile, {}, {Chains}},
       {"modelInits", ReadInits, {File}, {Chain}},
       {"modelGenInits", Initialise, {}, {Unused}},
       {"modelSetRN", SetSeed, {Seed}},
       {"modelUpdate", Update, {Count}, {Thin, Unused, Unused}},
       {"modelSetWD", ChangeDirectory, {File}},
       {"modelSaveState", WriteStates, {Stem}},
       {"modelSaveLog", WriteLog, {File}},
       {"modelQuit", Exit, {}, {Unused}},
       {"samplesSet", SetMonitor, {Variable}},
       {"samplesClear", ClearMonitor, {Variables}},
       {"samplesBeg", FirstIteration, {Count}},
       {"samplesEnd", LastIteration, {Count}},
       {"samplesFirstChain", FirstChain, {Chain}},
       {"samplesLastChain", LastChain, {Chain}},
       {"samplesThin", ThinDraws, {Thin}},
       {"samplesStats", ShowStatistics, {Variables}},
       {"samplesCoda", WriteCoda, {Variables}, {Stem}},
       {"summarySet", SetMonitor, {Variable}, {}, "summary"},
       {"summaryClear", ClearMonitor, {Variables}, {}, "summary"},
       {"summaryStats", ShowStatistics, {Variables}, {}, "summary"},
       {"summaryMean", ShowStatistics, {Variables}, {}, "summary"},
       {"ranksSet", SetMonitor, {Variable}, {}, "rank"},
       {"ranksClear", ClearMonitor, {Variables}, {}, "rank"},
       {"ranksStats", ShowStatistics, {Variables}, {}, "rank"},
       {"dicSet", SetMonitor, {}, {}, "DIC"},
       {"dicClear", ClearMonitor, {}, {}, "DIC"},
       {"dicStats", ShowStatistics, {}, {}, "DIC"}},
      {"modelDisplay",   "modelDistribute",    "modelPrecision",      "modelDisable",
       "modelEnable",    "modelSetAP",         "modelSetIts",         "modelSetOR",
       "modelGetRN",     "samplesDensity",     "samplesAutoC",        "samplesTrace",
       "samplesHistory", "samplesQuantiles",   "samplesBgr",          "ranksHistogram",
       "infoMemory",     "infoModules",        "infoVersion",         "infoNodeMethods",
       "infoNodeTypes",  "infoUpdatersByName", "infoUpdatersByDepth", "infoUnitializedUpdaters"});
}

std::vector<Form> winBugsForms() {
  using enum Action;
  using enum Argument;
  return withIgnored({{"check", ReadModel, {File}},
                      {"data", ReadData, {File}},
                      {"compile", Compile, {}, {Chains}},
                      {"inits", ReadInits, {Chain, File}},
                      {"gen.inits", Initialise},
                      {"set.seed", SetSeed, {Seed}},
                      {"thin.updater", ThinUpdates, {Thin}},
                      {"update", Update, {Count}},
                      {"script", Run, {File}},
                      {"save", WriteLog, {File}},
                      {"quit", Exit},
                      {"set", SetMonitor, {Variable}},
                      {"clear", ClearMonitor, {Variables}},
                      {"beg", FirstIteration, {Count}},
                      {"end", LastIteration, {Count}},
                      {"first", FirstChain, {Chain}},
                      {"last", LastChain, {Chain}},
                      {"thin.samples", ThinDraws, {Thin}},
                      {"stats", ShowStatistics, {Variables}},
                      {"coda", WriteCoda, {Variables}, {Stem}},
                      {"set.summary", SetMonitor, {Variable}, {}, "summary"},
                      {"clear.summary", ClearMonitor, {Variables}, {}, "summary"},
                      {"stats.summary", ShowStatistics, {Variables}, {}, "summary"},
                      {"mean.summary", ShowStatistics, {Variables}, {}, "summary"},
                      {"set.rank", SetMonitor, {Variable}, {}, "rank"},
                      {"clear.rank", ClearMonitor, {Variables}, {}, "rank"},
                      {"stats.rank", ShowStatistics, {Variables}, {}, "rank"},
                      {"dic.set", SetMonitor, {}, {}, "DIC"},
                      {"dic.clear", ClearMonitor, {}, {}, "DIC"},
                      {"dic.stats", ShowStatistics, {}, {}, "DIC"}},
                     {"display", "refresh", "over.relax", "blockfe", "get.seed", "density", "autoC",
                      "trace", "history", "quantiles", "gr", "hist.rank"});
}

} // namespace

std::span<const Form> formsOf(Language language) {
  static const std::array forms{jagsForms(), openBugsForms(), winBugsForms()};
  return forms.at(static_cast<std::size_t>(language));
}

const Form *findForm(Language language, std::string_view words) {
  const std::span<const Form> forms = formsOf(language);
  const auto found = std::ranges::find(forms, words, &Form::words);
  return found == forms.end() ? nullptr : &*found;
}

std::string_view optionName(Argument argument) {
  using enum Argument;
  switch (argument) {
  case Chains:
    return "nchains";
  case Chain:
    return "chain";
  case Thin:
    return "thin";
  case Stem:
    return "stem";
  case MonitorType:
  case FactoryType:
    return "type";
  default:
    return "by";
  }
}

bool isModule(std::string_view name) {
  constexpr std::array kModules{"basemod", "bugs", "dic", "glm", "lecuyer", "mix", "msm"};
  return std::ranges::count(kModules, name) > 0;
}

} // namespace lacewing::script
