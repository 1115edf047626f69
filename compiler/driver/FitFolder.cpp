#include "compiler/driver/FitFolder.h"

#include "compiler/driver/Problems.h"
#include "compiler/driver/RunRecord.h"
#include "compiler/driver/TableReader.h"
#include "runtime/output/Csv.h"

#include <fmt/os.h>

#include <algorithm>
#include <regex>

namespace lacewing {
namespace {

namespace fs = std::filesystem;
using runtime::Prediction;

constexpr std::array<std::pair<const char *, double Prediction::*>, 4> kPredictionColumns{
    {{"log_density", &Prediction::fitted},
     {"elpd_waic", &Prediction::waic},
     {"elpd_loo", &Prediction::loo},
     {"pareto_k", &Prediction::paretoShape}}};

std::vector<fs::path> filesOfFit(const fs::path &folder) {
  static const std::regex ours(
      R"(run\.json|(summary|marginals|observations)\.csv|chain-[0-9]+\.csv)");
  std::vector<fs::path> files;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder))
    if (std::regex_match(entry.path().filename().string(), ours))
      files.push_back(entry.path());
  return files;
}

std::string chainFile(std::size_t chain) { return fmt::format("chain-{}.csv", chain + 1); }

void writePredictions(const fs::path &path, const DrawnCriteria &criteria) {
  std::vector<std::pair<const char *, std::span<const double>>> columns{{"value", criteria.values}};
  std::array<std::vector<double>, kPredictionColumns.size()> values;
  for (std::size_t k = 0; k < values.size(); ++k) {
    for (const Prediction &prediction : criteria.predictions)
      values[k].push_back(prediction.*kPredictionColumns[k].second);
    columns.emplace_back(kPredictionColumns[k].first, values[k]);
  }
  runtime::writeColumnsCsv(path, criteria.observations, columns);
}

void readPredictions(const fs::path &path, DrawnCriteria &criteria) {
  TableReader table(path);
  table.expectColumns(2 + kPredictionColumns.size());
  while (table.nextRow()) {
    criteria.observations.push_back(table.text());
    criteria.values.push_back(table.number());
    Prediction &prediction = criteria.predictions.emplace_back();
    for (const auto &[heading, part] : kPredictionColumns)
      prediction.*part = table.number();
  }
}

void readSummaries(const fs::path &path, std::vector<runtime::NamedSummary> &rows) {
  TableReader table(path);
  table.expectColumns(10);
  while (table.nextRow()) {
    runtime::Summary &summary = rows.emplace_back(table.text()).summary;
    for (double *value : {&summary.mean, &summary.sd, &summary.q025, &summary.q50, &summary.q975,
                          &summary.mcseMean, &summary.essBulk, &summary.essTail, &summary.rhat})
      *value = table.number();
  }
}

void readInlaTables(const fs::path &folder, Fit &fit) {
  std::vector<runtime::Marginal> &marginals = fit.inla.fit.marginals;
  for (const runtime::NamedSummary &row : fit.summaries)
    marginals.push_back({row.summary});
  if (fs::exists(folder / "marginals.csv")) {
    TableReader table(folder / "marginals.csv");
    table.expectColumns(3);
    for (auto row = fit.summaries.begin(); table.nextRow();) {
      row = std::ranges::find(row, fit.summaries.end(), table.text(), &runtime::NamedSummary::name);
      if (row == fit.summaries.end())
        table.fail("its variable is not in summary.csv, or not in that order");
      const double value = table.number();
      marginals[row - fit.summaries.begin()].density.emplace_back(value, table.number());
    }
  }
  if (auto &criteria = fit.inla.fit.criteria) {
    TableReader table(folder / "observations.csv");
    table.expectColumns(3);
    while (table.nextRow()) {
      fit.inla.observations.push_back(table.text());
      criteria->logCpo.push_back(table.number());
      criteria->pit.push_back(table.number());
    }
  }
}

} // namespace

void prepareFolder(const fs::path &folder, bool overwrite) {
  fs::create_directories(folder);
  if (const std::vector<fs::path> files = filesOfFit(folder); !files.empty() && !overwrite)
    Diagnostic(problem::kOutputExists, {}, folder.string())
        .hint("choose another folder, or replace that fit with `--overwrite`")
        .raise();
}

void writeFit(const fs::path &folder, const Fit &fit) {
  std::vector<fs::path> written;
  const auto draft = [&](const std::string &name) {
    return written.emplace_back(folder / (name + ".part"));
  };
  std::vector<std::string> names;
  for (const runtime::NamedSummary &row : fit.summaries)
    names.push_back(row.name);
  for (std::size_t chain = 0; chain < fit.draws.size(); ++chain)
    runtime::writeChainCsv(
        draft(chainFile(chain)), names,
        std::vector<std::span<const double>>(fit.draws[chain].begin(), fit.draws[chain].end()));
  runtime::writeSummaryCsv(draft("summary.csv"), fit.summaries);
  fit.inla.writeTables(names, draft);
  if (fit.criteria)
    writePredictions(draft("observations.csv"), *fit.criteria);
  fmt::ostream run = fmt::output_file(draft("run.json").string());
  run.print("{}", writeRunRecord(fit, folder));
  run.close();

  for (const fs::path &old : filesOfFit(folder))
    fs::remove(old);
  for (const fs::path &path : written)
    fs::rename(path, fs::path(path).replace_extension());
}

Fit readFit(const fs::path &folder) {
  if (std::error_code absent; !fs::is_regular_file(folder / "run.json", absent))
    Diagnostic(problem::kNoFit, {}, folder.string())
        .hint("name a folder that was given to `--out`")
        .raise();
  auto [fit, labels] = readRunRecord(readSource(folder / "run.json"), folder);
  readSummaries(folder / "summary.csv", fit.summaries);
  for (const runtime::NamedSummary &row : fit.summaries) {
    const auto label = labels.find(row.name);
    fit.labels.push_back(label == labels.end() ? "" : label->second);
  }
  if (fit.method == Method::Inla)
    readInlaTables(folder, fit);
  if (fit.criteria)
    readPredictions(folder / "observations.csv", *fit.criteria);
  return std::move(fit);
}

void readDraws(const fs::path &folder, Fit &fit, const std::function<bool(std::size_t)> &wanted) {
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < fit.summaries.size(); ++k)
    if (wanted(k))
      columns.push_back(k);
  for (std::size_t chain = 0; chain < fit.draws.size(); ++chain) {
    fit.draws[chain].assign(fit.summaries.size(), {});
    if (columns.empty())
      continue;
    TableReader table(folder / chainFile(chain));
    table.expectColumns(fit.summaries.size());
    std::int64_t rows = 0;
    for (; table.nextRow(); ++rows)
      for (std::size_t next = 0; const std::size_t column : columns) {
        table.skip(column - next);
        fit.draws[chain][column].push_back(table.number());
        next = column + 1;
      }
    if (rows != fit.length)
      table.fail(fmt::format("there are {} draws, but run.json says {}", rows, fit.length));
  }
}

} // namespace lacewing
