#include "compiler/driver/FitFolder.h"

#include "compiler/driver/Problems.h"
#include "runtime/output/Csv.h"

#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <cmath>
#include <regex>

namespace lacewing {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = 1;

std::vector<fs::path> filesOfFit(const fs::path &folder) {
  static const std::regex ours(
      R"(run\.json|(summary|marginals|observations)\.csv|chain-[0-9]+\.csv)");
  std::vector<fs::path> files;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder))
    if (std::regex_match(entry.path().filename().string(), ours))
      files.push_back(entry.path());
  return files;
}

std::string quoted(std::string_view text) {
  std::string out = "\"";
  for (const char c : validUtf8(text)) {
    if (c == '"' || c == '\\')
      out += '\\';
    out += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\u{:04x}", c) : std::string(1, c);
  }
  return out + '"';
}

std::string listOf(const std::vector<std::string> &lines) {
  std::string out;
  for (const std::string &line : lines)
    out += (out.empty() ? "\n    " : ",\n    ") + lacewing::quoted(line);
  return "[" + out + (lines.empty() ? "]" : "\n  ]");
}

std::string objectOf(const std::vector<std::string> &members) {
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

std::string describeCodings(const Fit &fit) {
  std::vector<std::string> members;
  for (auto [name, texts] : fit.codings) {
    std::ranges::transform(texts, texts.begin(), lacewing::quoted);
    members.push_back(fmt::format("{}: [{}]", lacewing::quoted(name), fmt::join(texts, ", ")));
  }
  return objectOf(members);
}

std::string describeLabels(const Fit &fit) {
  std::vector<std::string> members;
  for (std::size_t k = 0; k < fit.labels.size(); ++k)
    if (!fit.labels[k].empty())
      members.push_back(fmt::format("{}: {}", lacewing::quoted(fit.summaries[k].name),
                                    lacewing::quoted(fit.labels[k])));
  return objectOf(members);
}

std::string describeRun(const Fit &fit, std::uint64_t seed) {
  std::vector<std::string> plan;
  for (std::size_t start = 0, end = 0; (end = fit.plan.find('\n', start)) != std::string::npos;
       start = end + 1)
    plan.push_back(fit.plan.substr(start, end - start));
  std::vector<std::string> timings;
  for (const auto &[stage, seconds] : fit.seconds)
    timings.push_back(fmt::format("{}: {:.6f}", lacewing::quoted(stage), seconds));
  const bool inla = fit.method == Method::Inla;
  const std::string details =
      inla ? fit.inla.json()
           : fmt::format("\"chains\": {},\n  \"thin\": {}", fit.draws.size(), fit.thin);
  return fmt::format(R"({{
  "format": {},
  "version": "{}",
  "method": "{}",
  "seed": {},
  {},
  "plan": {},
  "notes": {},
  "codings": {},
  "labels": {},
  "timings": {},
  "verdict": {{"trusted": {}, "text": {}}}
}}
)",
                     kFormat, version(), inla ? "inla" : "mcmc", seed, details, listOf(plan),
                     listOf(fit.notes), describeCodings(fit), describeLabels(fit),
                     objectOf(timings), fit.verdict.trusted, lacewing::quoted(fit.verdict.text));
}

} // namespace

std::string_view version() { return LACEWING_VERSION; }

void prepareFolder(const fs::path &folder, bool overwrite) {
  fs::create_directories(folder);
  if (const std::vector<fs::path> files = filesOfFit(folder); !files.empty() && !overwrite)
    Diagnostic(problem::kOutputExists, {}, folder.string())
        .hint("choose another folder, or replace that fit with `--overwrite`")
        .raise();
}

void writeFit(const fs::path &folder, const Fit &fit, std::uint64_t seed) {
  std::vector<fs::path> written;
  const auto draft = [&](const std::string &name) {
    return written.emplace_back(folder / (name + ".part"));
  };
  std::vector<std::string> names;
  for (const runtime::NamedSummary &row : fit.summaries)
    names.push_back(row.name);
  for (std::size_t chain = 0; chain < fit.draws.size(); ++chain)
    runtime::writeChainCsv(
        draft(fmt::format("chain-{}.csv", chain + 1)), names,
        std::vector<std::span<const double>>(fit.draws[chain].begin(), fit.draws[chain].end()));
  runtime::writeSummaryCsv(draft("summary.csv"), fit.summaries);
  fit.inla.writeTables(names, draft);
  fmt::ostream run = fmt::output_file(draft("run.json").string());
  run.print("{}", describeRun(fit, seed));
  run.close();

  for (const fs::path &old : filesOfFit(folder))
    fs::remove(old);
  for (const fs::path &path : written)
    fs::rename(path, fs::path(path).replace_extension());
}

} // namespace lacewing
