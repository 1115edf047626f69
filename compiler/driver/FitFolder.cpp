#include "compiler/driver/FitFolder.h"

#include "compiler/driver/FolderWriter.h"
#include "compiler/driver/Problems.h"
#include "compiler/driver/RunRecord.h"
#include "compiler/driver/TableReader.h"
#include "compiler/driver/Verdict.h"
#include "runtime/output/Csv.h"

#include <algorithm>
#include <thread>

namespace lacewing {
namespace {

namespace fs = std::filesystem;
using runtime::Prediction;

constexpr std::array<std::pair<const char *, double Prediction::*>, 4> kPredictionColumns{
    {{"log_density", &Prediction::fitted},
     {"elpd_waic", &Prediction::waic},
     {"elpd_loo", &Prediction::loo},
     {"pareto_k", &Prediction::paretoShape}}};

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
  std::vector<std::string> headings{"variable", "value"};
  for (const auto &[heading, part] : kPredictionColumns)
    headings.emplace_back(heading);
  table.expectHeadings(headings);
  while (table.nextRow()) {
    criteria.observations.push_back(table.text());
    criteria.values.push_back(table.number());
    Prediction &prediction = criteria.predictions.emplace_back();
    for (const auto &[heading, part] : kPredictionColumns)
      prediction.*part = table.number();
  }
  if (criteria.predictions.empty())
    table.fail("it has no rows");
}

std::vector<std::string> namesOfSummaries(const Fit &fit) {
  std::vector<std::string> names(fit.summaries.size());
  std::ranges::transform(fit.summaries, names.begin(), &runtime::NamedSummary::name);
  return names;
}

void readSummaries(const fs::path &path, std::vector<runtime::NamedSummary> &rows) {
  TableReader table(path);
  table.expectHeadings({runtime::kSummaryHeadings.begin(), runtime::kSummaryHeadings.end()});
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
    table.expectHeadings({"variable", "value", "density"});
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
    table.expectHeadings({"variable", "log_cpo", "pit"});
    while (table.nextRow()) {
      fit.inla.observations.push_back(table.text());
      criteria->logCpo.push_back(table.number());
      criteria->pit.push_back(table.number());
    }
  }
}

/// Its record may lag behind the files, and a kill may have left those unequally long.
void summariseChains(const fs::path &folder, Fit &fit) {
  fit.length = 0;
  std::vector<TableReader> tables;
  for (std::size_t chain = 0; chain < fit.draws.size(); ++chain) {
    if (!fs::exists(folder / kept::chainFile(chain)))
      return;
    tables.emplace_back(folder / kept::chainFile(chain), true);
  }
  if (tables.empty())
    return;
  for (std::string &name : tables[0].headings())
    fit.summaries.push_back({std::move(name)});
  runtime::KeptDraws draws(tables.size(), fit.summaries.size(), nullptr,
                           static_cast<int>(std::max(1U, std::thread::hardware_concurrency())));
  for (std::size_t chain = 0; chain < tables.size(); ++chain) {
    if (chain > 0)
      tables[chain].expectHeadings(namesOfSummaries(fit));
    while (tables[chain].nextRow())
      std::ranges::generate(draws.append(chain), [&] { return tables[chain].number(); });
  }
  fit.length = draws.length();
  draws.forEachColumn([](std::size_t) { return true; }, 1,
                      [&](std::size_t k, const runtime::ColumnDraws &column) {
                        fit.summaries[k].summary = runtime::summarise(column);
                      });
}

bool holdsFile(const fs::path &folder, const char *name) {
  std::error_code absent;
  return fs::is_regular_file(folder / name, absent);
}

} // namespace

void prepareFolder(const fs::path &folder, bool overwrite) {
  fs::create_directories(folder);
  if (!kept::filesIn(folder).empty() && !overwrite)
    Diagnostic(problem::kOutputExists, {}, folder.string())
        .hint("choose another folder, replace that fit with `--overwrite`, or go on with it by "
              "`lacewing resume`")
        .raise();
}

void writeFit(const fs::path &folder, const Fit &fit) {
  FolderWriter writer(folder);
  writer.dropNext();
  writer.publish(fit, {[&](std::size_t chain, runtime::Rows rows, const runtime::VisitRow &visit) {
                   std::vector<double> values(fit.draws[chain].size());
                   for (std::int64_t row = rows.first; row < rows.end; ++row) {
                     std::ranges::transform(fit.draws[chain], values.begin(),
                                            [&](const auto &column) { return column.at(row); });
                     visit(values);
                   }
                 }});
}

void writeSummaryTables(const Fit &fit,
                        const std::function<fs::path(const std::string &)> &pathFor) {
  runtime::writeSummaryCsv(pathFor("summary.csv"), fit.summaries);
  fit.inla.writeTables(namesOfSummaries(fit), pathFor);
  if (fit.criteria)
    writePredictions(pathFor("observations.csv"), *fit.criteria);
}

Verdict unfinishedVerdict() {
  return distrust(
      {"it is unfinished", "if it is not still running, `lacewing resume` goes on with it"});
}

Fit readLatestRun(const fs::path &folder) {
  const bool waiting = holdsFile(folder, kept::kNextRecord);
  if (!waiting && !holdsFile(folder, kept::kRecord))
    Diagnostic(problem::kNoFit, {}, folder.string())
        .hint("name a folder that was given to `--out`")
        .raise();
  Fit fit =
      readRunRecord(readSource(folder / (waiting ? kept::kNextRecord : kept::kRecord)), folder).fit;
  // None of the tables is its own.
  if (waiting)
    return {.status = Fit::Status::Running,
            .seed = fit.seed,
            .verdict = unfinishedVerdict(),
            .recipe = std::move(fit.recipe)};
  return fit;
}

Fit readFit(const fs::path &folder) {
  if (!holdsFile(folder, kept::kRecord))
    return readLatestRun(folder);
  auto [fit, labels] = readRunRecord(readSource(folder / kept::kRecord), folder);
  if (holdsFile(folder, kept::kNextRecord))
    fit.notes.emplace_back(
        "a later run in this folder has too little to replace this fit; if it is "
        "not still running, `lacewing resume` goes on with it");
  else if (fit.status == Fit::Status::Stopped)
    fit.notes.emplace_back("this fit was stopped early; `lacewing resume` goes on with it");
  if (fit.status == Fit::Status::Running) {
    fit.verdict = unfinishedVerdict();
    summariseChains(folder, fit);
  } else {
    readSummaries(folder / "summary.csv", fit.summaries);
  }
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
  const bool running = fit.status == Fit::Status::Running;
  if (running && fit.length == 0)
    Diagnostic(problem::kNoFit, {}, folder.string())
        .hint("its run has no draws yet; if it is not still running, `lacewing resume` goes on "
              "with it")
        .raise();
  std::vector<std::size_t> columns;
  for (std::size_t k = 0; k < fit.summaries.size(); ++k)
    if (wanted(k))
      columns.push_back(k);
  for (std::size_t chain = 0; chain < fit.draws.size(); ++chain) {
    fit.draws[chain].assign(fit.summaries.size(), {});
    if (columns.empty())
      continue;
    TableReader table(folder / kept::chainFile(chain), running);
    table.expectHeadings(namesOfSummaries(fit));
    std::int64_t rows = 0;
    for (; !(running && rows == fit.length) && table.nextRow(); ++rows)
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
