#include "compiler/driver/FitText.h"
#include "compiler/driver/JsonText.h"
#include "compiler/report/Html.h"
#include "compiler/report/Sections.h"

#include <fmt/format.h>

#include <sstream>

namespace lacewing::report {
namespace {

/// The rest are in a list that the script pages through.
constexpr std::size_t kPageRows = 30;

/// By summary, its numbers as the terminal shows them, with a space between them.
std::vector<std::string> numbersOf(const Fit &fit) {
  std::vector<runtime::NamedSummary> nameless;
  for (const runtime::NamedSummary &row : fit.summaries)
    nameless.push_back({"", row.summary});
  std::istringstream table(runtime::formatTable(nameless, fit.method == Method::Mcmc));
  std::vector<std::string> rows;
  std::string line;
  for (std::getline(table, line); std::getline(table, line);) {
    line.erase(
        std::ranges::unique(line, [](char a, char b) { return a == ' ' && b == ' '; }).begin(),
        line.end());
    rows.push_back(line.substr(1));
  }
  return rows;
}

bool isDoubtful(const Fit &fit, std::size_t k) {
  return !fit.verdict.trusted && shortfallOf(fit.summaries[k].summary) > 1;
}

/// No `<` is left, which could end the element that holds the list.
std::string scriptText(std::string_view text) {
  std::string safe;
  for (const char c : json::text(text))
    safe += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return safe;
}

std::string pager(const Fit &fit, std::span<const std::string> numbers) {
  std::string rows;
  for (std::size_t k = 0; k < numbers.size(); ++k)
    rows +=
        fmt::format("{}[{},{},\"{}\",{:d}]", k > 0 ? ",\n" : "", scriptText(fit.summaries[k].name),
                    scriptText(fit.labels[k]), numbers[k], isDoubtful(fit, k));
  return fmt::format(
      "<div class='pager'><input id='search' type='search' placeholder='Find a name or label' "
      "aria-label='Find a name or label' hidden><span id='shown'>1–{} of {}</span>"
      "<button id='previous' hidden>Previous</button><button id='next' hidden>Next</button></div>\n"
      "<script id='rows' type='application/json'>[{}]</script>\n",
      kPageRows, withCommas(numbers.size()), rows);
}

} // namespace

std::string summarySection(const Fit &fit) {
  if (fit.summaries.empty())
    return "";
  const std::vector<std::string> numbers = numbersOf(fit);
  std::vector<std::string_view> headings{"variable", "mean", "sd", "2.5%", "median", "97.5%"};
  if (fit.method == Method::Mcmc)
    headings.insert(headings.end(), {"MC error", "bulk ESS", "tail ESS", "R-hat"});
  std::string table = fmt::format("<table id='values'><thead><tr><th>{}</th></tr></thead><tbody>\n",
                                  fmt::join(headings, "</th><th>"));
  for (std::size_t k = 0; k < std::min(numbers.size(), kPageRows); ++k) {
    table += fmt::format("<tr{}><th>{}</th>", isDoubtful(fit, k) ? " class='doubtful'" : "",
                         titleOf(fit, k));
    std::istringstream cells(numbers[k]);
    for (std::string cell; cells >> cell;)
      table += "<td>" + cell + "</td>";
    table += "</tr>\n";
  }
  std::string html = numbers.size() > kPageRows ? pager(fit, numbers) : "";
  html += block("scroll", table + "</tbody></table>");
  if (!fit.verdict.trusted && shortfallOf(fit.summaries[worstOf(fit, 1)[0]].summary) > 1)
    html += paragraph("Marked rows have too high an R-hat, or too few effective draws.");
  std::istringstream codings(describeCodings(fit.codings));
  for (std::string line; std::getline(codings, line);)
    html += paragraph(line.substr(line.find('`')) + ".");
  const std::string criteria =
      (fit.criteria ? describeCriteria(*fit.criteria) : "") + fit.inla.text();
  return criteria.empty() ? html : html + "<h3>Criteria</h3><pre>" + escaped(criteria) + "</pre>";
}

} // namespace lacewing::report
