#include "compiler/report/Report.h"

#include "compiler/driver/RunRecord.h"
#include "compiler/report/Assets.h"
#include "compiler/report/Html.h"
#include "compiler/report/Sections.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/SHA256.h>

#include <fstream>
#include <sstream>

namespace lacewing::report {
namespace {

constexpr std::string_view kSignature = "<!DOCTYPE html>\n<!-- lacewing report -->\n";
/// Up to this many draws in all are worth loading, since they may spare the checks a run.
constexpr std::size_t kMostLoadedValues = 10'000'000;

/// Nothing may be fetched, and no script but ours may run.
std::string securityPolicy() {
  return fmt::format("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
                     "style-src 'unsafe-inline'; script-src 'sha256-{}'",
                     llvm::encodeBase64(llvm::SHA256::hash(
                         llvm::arrayRefFromStringRef({kScript.data(), kScript.size()}))));
}

/// The model, and then the files that it includes.
std::vector<SourceFile> modelFiles(const Fit &fit, const Study *study) {
  std::vector<SourceFile> files;
  if (study) {
    files.push_back(*study->text);
    for (const Source &include : study->includes)
      files.push_back(*include);
    return files;
  }
  for (const Recipe::Input &input : fit.recipe.inputs)
    if (input.text)
      files.push_back({input.path, *input.text});
  return files;
}

/// With its folder, since so many are called model.bug.
std::string shortName(const std::filesystem::path &file) {
  return (file.parent_path().filename() / file.filename()).string();
}

std::string listing(const SourceFile &file) {
  std::string html;
  std::istringstream lines(file.text);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t comment = std::min(line.find('#'), line.size());
    html += escaped(line.substr(0, comment));
    html += comment < line.size() ? "<i>" + escaped(line.substr(comment)) + "</i>\n" : "\n";
  }
  return fmt::format("<h3>{}</h3><pre>{}</pre>\n", escaped(shortName(file.name)), html);
}

std::string planOf(const Fit &fit) {
  std::string html = fmt::format("<pre>{}</pre>\n", escaped(fit.plan));
  for (const std::string &note : fit.notes)
    html += paragraph("Note: " + note + ".");
  std::string command;
  for (const std::string &argument : fit.recipe.arguments)
    command += " " + argument;
  if (!command.empty())
    html += fmt::format("<p class='hint'>Made by <code>lacewing{}</code></p>", escaped(command));
  return html;
}

class Page {
public:
  void add(std::string_view id, std::string_view heading, const std::string &contentHtml) {
    if (contentHtml.empty())
      return;
    links += fmt::format("<a href='#{}'>{}</a>", id, heading);
    body += fmt::format("<section id='{}'><h2>{}</h2>\n{}</section>\n", id, heading, contentHtml);
  }

  [[nodiscard]] std::string html(std::string_view title) const {
    return fmt::format(R"({0}<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{1}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{2} · lacewing</title>
<style>{3}</style></head>
<body><header><p>lacewing report</p><h1>{2}</h1></header>
<nav>{4}</nav>
<main>{5}</main>
<footer>lacewing {6}</footer>
<script>{7}</script></body></html>
)",
                       kSignature, securityPolicy(), escaped(title), kStyleSheet, links, body,
                       version(), kScript);
  }

private:
  std::string links;
  std::string body;
};

} // namespace
} // namespace lacewing::report

namespace lacewing {

std::string makeReport(std::span<const Fit> fits, const Study *study, const FitOptions &options,
                       const runtime::Watch &watch, std::string_view whyNoStudy) {
  using namespace report;
  const Subject subject(fits);
  const Fit &fit = subject.main();
  const auto withStudy = [&](std::string_view what, const std::function<std::string()> &make) {
    if (!study)
      return paragraph(fmt::format("{} the model's data, but {}.", what, whyNoStudy), "gap");
    try {
      return make();
    } catch (const InputError &error) {
      return paragraph(fmt::format("This could not be simulated: {}.", error.what()), "gap");
    }
  };
  const bool both = subject.mcmc && subject.inla;
  const std::vector<SourceFile> files = modelFiles(fit, study);
  std::string model = withStudy("The graph needs", [&] { return graphFigure(*study); });
  std::string listings;
  for (const SourceFile &file : files)
    listings += listing(file);

  Page page;
  page.add("verdict", "Verdict", verdictSection(fit) + (both ? verdictSection(*subject.inla) : ""));
  page.add("summary", "Summary", summarySection(fit));
  page.add("comparison", "INLA against MCMC", both ? comparisonSection(subject) : "");
  page.add("model", "Model", model + listings);
  page.add("plan", "Plan",
           both ? "<h3>MCMC</h3>" + planOf(fit) + "<h3>INLA</h3>" + planOf(*subject.inla)
                : planOf(fit));
  page.add("plots", "Plots", plotSection(subject));
  // Draws from the prior have no data to be set against.
  if (!fit.summaries.empty() && !(study && study->binding.ignoreObservations)) {
    page.add("priors", "Prior against posterior",
             withStudy("The priors need", [&] { return priorSection(subject, *study, watch); }));
    page.add("checks", "Predictive checks", withStudy("The checks need", [&] {
               return checkSection(fit, *study, options, watch);
             }));
  }
  return page.html(files.empty() ? "A fit" : shortName(files[0].name));
}

std::vector<bool> drawsForReport(std::span<const Fit> fits) {
  const report::Subject subject(fits);
  if (!subject.mcmc)
    return {};
  const Fit &fit = *subject.mcmc;
  std::vector<bool> wanted(fit.summaries.size(),
                           fit.summaries.size() * fit.draws.size() * fit.length <=
                               report::kMostLoadedValues);
  for (const std::size_t summary : subject.featured)
    wanted[summary] = true;
  for (const report::Subject::Match &match : subject.compared)
    wanted[match.mcmc] = true;
  return wanted;
}

bool isFreeForReport(const std::filesystem::path &file) {
  if (!std::filesystem::is_regular_file(file) || std::filesystem::is_empty(file))
    return true;
  std::string start(report::kSignature.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == report::kSignature;
}

} // namespace lacewing
