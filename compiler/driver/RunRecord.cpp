#include "compiler/driver/RunRecord.h"

#include "compiler/driver/JsonText.h"
#include "compiler/driver/Problems.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <sstream>

namespace lacewing {
namespace {

namespace fs = std::filesystem;
using Value = simdjson::simdjson_result<simdjson::dom::element>;

constexpr std::int64_t kFormat = 1;
constexpr std::int64_t kMostChains = 1024;

/// By Fit::Status.
constexpr std::array<std::string_view, 3> kStatuses{"running", "stopped", "finished"};

constexpr std::array<std::pair<const char *, double DrawnCriteria::*>, 6> kDrawnFigures{
    {{"mean_deviance", &DrawnCriteria::meanDeviance},
     {"p_d", &DrawnCriteria::pD},
     {"p_v", &DrawnCriteria::pV},
     {"other_data", &DrawnCriteria::otherData},
     {"log_marginal_likelihood", &DrawnCriteria::logMarginalLikelihood},
     {"log_marginal_likelihood_error", &DrawnCriteria::marginalError}}};
constexpr std::array<std::pair<const char *, double runtime::Criteria::*>, 4> kInlaFigures{
    {{"dic", &runtime::Criteria::dic},
     {"p_dic", &runtime::Criteria::dicParameters},
     {"waic", &runtime::Criteria::waic},
     {"p_waic", &runtime::Criteria::waicParameters}}};

/// An item on each line.
std::string spreadList(const std::vector<std::string> &items) {
  return items.empty() ? "[]" : fmt::format("[\n    {}\n  ]", fmt::join(items, ",\n    "));
}

std::string spreadTexts(std::vector<std::string> lines) {
  std::ranges::transform(lines, lines.begin(), json::text);
  return spreadList(lines);
}

std::vector<std::string> linesOf(const std::string &text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line);
  return lines;
}

std::string numbersByName(const std::map<std::string, double> &values) {
  json::Object object;
  for (const auto &[name, value] : values)
    object.add(name, fmt::format("{:.6f}", value));
  return object.compact();
}

void addInla(json::Object &run, const InlaOutput &inla) {
  run.add("error", json::number(inla.fit.error));
  if (inla.fit.points > 0)
    run.add("design", json::text(inla.fit.composite ? "composite" : "grid"))
        .add("points", fmt::to_string(inla.fit.points))
        .add("log_marginal_likelihood", json::number(inla.fit.logMarginalLikelihood));
  if (!inla.fit.criteria)
    return;
  for (const auto &[name, figure] : kInlaFigures)
    run.add(name, json::number(*inla.fit.criteria.*figure));
  run.add("sum_log_cpo", json::number(inla.sumOfLogCpo()));
}

std::string criteriaObject(const DrawnCriteria &criteria) {
  json::Object object;
  object.add("draws", fmt::to_string(criteria.draws));
  for (const auto &[name, figure] : kDrawnFigures)
    object.add(name, json::number(criteria.*figure));
  using runtime::Prediction;
  return object.add("elpd_loo", json::number(totalOf(criteria.predictions, &Prediction::loo).value))
      .add("waic", json::number(-2 * totalOf(criteria.predictions, &Prediction::waic).value))
      .add("conditional_on", json::text(criteria.conditionalOn))
      .add("no_marginal_likelihood", json::text(criteria.marginalFault))
      .compact();
}

void addRecipe(json::Object &run, const Recipe &recipe, const fs::path &folder) {
  std::vector<std::string> inputs;
  for (const auto &[path, checksum, text] : recipe.inputs) {
    json::Object input;
    input.add("path", json::text(path)).add("checksum", json::text(checksum));
    inputs.push_back((text ? input.add("text", json::text(*text)) : input).compact());
  }
  // The first serves if the whole project is moved, and the second if only the folder is.
  const std::vector<std::string> directories{fs::proximate(recipe.directories.at(0), folder),
                                             fs::weakly_canonical(recipe.directories.back())};
  std::vector<std::string> extensions;
  for (const auto &[draws, ess] : recipe.extensions)
    extensions.push_back(json::Object()
                             .add("draws", draws ? fmt::to_string(*draws) : "null")
                             .add("ess", json::number(ess.value_or(NAN)))
                             .compact());
  run.add("arguments", json::texts(recipe.arguments))
      .add("extensions", spreadList(extensions))
      .add("directories", json::texts(directories))
      .add("inputs", spreadList(inputs));
}

std::string textOf(Value value) { return std::string(value.get_string().value()); }

double numberOf(Value value) {
  return value.error() || value.is_null() ? NAN : value.get_double().value();
}

/// A member that is absent counts as empty, here and below.
std::vector<std::string> textsOf(Value list) {
  std::vector<std::string> texts;
  if (!list.error())
    for (const simdjson::dom::element item : list.get_array())
      texts.emplace_back(item.get_string().value());
  return texts;
}

template <class Read>
auto membersOf(Value object, Read read) {
  std::map<std::string, decltype(read(object))> members;
  if (!object.error())
    for (auto [name, value] : object.get_object())
      members[std::string(name)] = read(Value(simdjson::dom::element(value)));
  return members;
}

std::int64_t countOf(Value value, std::int64_t most = INT64_MAX) {
  const std::int64_t count = value.error() ? 0 : value.get_int64().value();
  if (count < 0 || count > most)
    throw simdjson::simdjson_error(simdjson::NUMBER_OUT_OF_RANGE);
  return count;
}

void readInla(Value run, runtime::InlaFit &inla) {
  inla.error = numberOf(run["error"]);
  inla.points = countOf(run["points"]);
  inla.composite = inla.points > 0 && textOf(run["design"]) == "composite";
  inla.logMarginalLikelihood = numberOf(run["log_marginal_likelihood"]);
  if (run["dic"].error())
    return;
  inla.criteria.emplace();
  for (const auto &[name, figure] : kInlaFigures)
    *inla.criteria.*figure = numberOf(run[name]);
}

/// Within the limits of the command line.
Extension readExtension(simdjson::dom::element object) {
  Extension extension;
  if (!object["draws"].is_null())
    extension.draws = countOf(object["draws"], 1'000'000'000);
  if (!object["ess"].is_null())
    extension.ess = std::clamp(object["ess"].get_double().value(), 10.0, 1e7);
  return extension;
}

Fit::Status statusIn(Value run) {
  if (run["status"].error())
    return Fit::Status::Finished;
  const auto *found = std::ranges::find(kStatuses, textOf(run["status"]));
  if (found == kStatuses.end())
    throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
  return static_cast<Fit::Status>(found - kStatuses.begin());
}

Recipe readRecipe(Value run, const fs::path &folder) {
  Recipe recipe{textsOf(run["arguments"])};
  for (const std::string &directory : textsOf(run["directories"]))
    recipe.directories.push_back(folder / directory);
  if (!run["inputs"].error())
    for (const simdjson::dom::element input : run["inputs"].get_array())
      recipe.inputs.push_back(
          {textOf(input["path"]), textOf(input["checksum"]),
           input["text"].error() ? std::nullopt : std::optional(textOf(input["text"]))});
  if (!run["extensions"].error())
    for (const simdjson::dom::element extension : run["extensions"].get_array())
      recipe.extensions.push_back(readExtension(extension));
  return recipe;
}

RunRecord readMembers(Value run, const fs::path &folder) {
  RunRecord record{.labels = membersOf(run["labels"], textOf)};
  Fit &fit = record.fit;
  fit.status = statusIn(run);
  fit.method = textOf(run["method"]) == "inla" ? Method::Inla : Method::Mcmc;
  fit.seed = countOf(run["seed"]);
  fit.draws.resize(countOf(run["chains"], kMostChains));
  fit.length = countOf(run["draws"]);
  fit.thin = std::max<std::int64_t>(countOf(run["thin"], INT32_MAX), 1);
  fit.invalidProposals = countOf(run["invalid_proposals"]);
  fit.acceptance = membersOf(run["acceptance"], numberOf);
  if (fit.method == Method::Inla)
    readInla(run, fit.inla.fit);
  if (Value criteria = run["criteria"]; !criteria.error()) {
    fit.criteria.emplace().draws = countOf(criteria["draws"]);
    for (const auto &[name, figure] : kDrawnFigures)
      *fit.criteria.*figure = numberOf(criteria[name]);
    fit.criteria->conditionalOn = textOf(criteria["conditional_on"]);
    fit.criteria->marginalFault = textOf(criteria["no_marginal_likelihood"]);
  }
  for (const std::string &line : textsOf(run["plan"]))
    fit.plan += line + "\n";
  fit.notes = textsOf(run["notes"]);
  fit.codings = membersOf(run["codings"], textsOf);
  fit.seconds = membersOf(run["timings"], numberOf);
  fit.verdict.trusted = run["verdict"]["trusted"].get_bool().value();
  fit.verdict.text = textOf(run["verdict"]["text"]);
  fit.recipe = readRecipe(run, folder);
  return record;
}

} // namespace

std::string_view version() { return LACEWING_VERSION; }

std::string writeRunRecord(const Fit &fit, const fs::path &folder) {
  const bool inla = fit.method == Method::Inla;
  json::Object run;
  run.add("format", fmt::to_string(kFormat))
      .add("version", json::text(version()))
      .add("status", json::text(kStatuses.at(static_cast<std::size_t>(fit.status))))
      .add("method", json::text(inla ? "inla" : "mcmc"))
      .add("seed", fmt::to_string(fit.seed));
  if (inla)
    addInla(run, fit.inla);
  else
    run.add("chains", fmt::to_string(fit.draws.size()))
        .add("draws", fmt::to_string(fit.length))
        .add("thin", fmt::to_string(fit.thin))
        .add("invalid_proposals", fmt::to_string(fit.invalidProposals))
        .add("acceptance", numbersByName(fit.acceptance));
  if (fit.criteria)
    run.add("criteria", criteriaObject(*fit.criteria));
  json::Object codings, labels;
  for (const auto &[name, texts] : fit.codings)
    codings.add(name, json::texts(texts));
  for (std::size_t k = 0; k < fit.labels.size(); ++k)
    if (!fit.labels[k].empty())
      labels.add(fit.summaries[k].name, json::text(fit.labels[k]));
  run.add("plan", spreadTexts(linesOf(fit.plan)))
      .add("notes", spreadTexts(fit.notes))
      .add("codings", codings.compact())
      .add("labels", labels.compact())
      .add("timings", numbersByName(fit.seconds))
      .add("verdict", json::Object()
                          .add("trusted", fmt::to_string(fit.verdict.trusted))
                          .add("text", json::text(fit.verdict.text))
                          .compact());
  addRecipe(run, fit.recipe, folder);
  return run.spread();
}

RunRecord readRunRecord(const Source &source, const fs::path &folder) {
  try {
    simdjson::dom::parser parser;
    Value run = parser.parse(source->text);
    if (const std::int64_t format = run["format"].get_int64().value(); format != kFormat)
      Diagnostic(problem::kDamagedFit, {}, source->name,
                 fmt::format("its format is {}, and this lacewing knows only {}", format, kFormat))
          .hint("it may need a later lacewing")
          .raise();
    return readMembers(run, folder);
  } catch (const simdjson::simdjson_error &error) {
    Diagnostic(problem::kDamagedFit, {}, source->name, error.what()).raise();
  }
}

} // namespace lacewing
