#include "runtime/output/Table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

namespace lacewing::runtime {
namespace {

using Cells = std::vector<std::string>;

/// The power of ten of the leading digit.
int magnitudeOf(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

std::string formatFixed(double value, int decimals) {
  if (!std::isfinite(value))
    return std::isnan(value) ? "-" : value > 0 ? "Inf" : "-Inf";
  // A value that rounds to zero has no sign worth showing.
  const bool vanishes = std::abs(value) < 0.5 * std::pow(10.0, -decimals);
  return fmt::format("{:.{}f}", vanishes ? 0 : value, decimals);
}

/// Writes `value` down to the digit worth 10^place, with an exponent if that saves many zeros or
/// meaningless digits.
std::string formatToPlace(double value, int place) {
  if (!std::isfinite(value) || (place >= -7 && place <= 4 && std::abs(value) < 1e15))
    return formatFixed(value, std::max(-place, 0));
  if (value == 0)
    return "0";
  return fmt::format("{:.{}e}", value, std::clamp(magnitudeOf(value) - place, 1, 16));
}

std::string formatSignificant(double value, int digits) {
  if (value == 0 || !std::isfinite(value))
    return formatFixed(value, 0);
  return formatToPlace(value, magnitudeOf(value) - digits + 1);
}

std::string formatEstimate(double value, const Summary &summary) {
  // Where a heavy tail inflates the sd, the width of the interval keeps the quantiles readable.
  const double width = summary.q975 - summary.q025;
  const double spread = width > 0 ? std::fmin(summary.sd, width) : summary.sd;
  if (!isPositiveFinite(spread))
    return std::isfinite(value) ? fmt::format("{:.12g}", value) : formatFixed(value, 0);
  return formatToPlace(value, magnitudeOf(spread) - 2);
}

Cells cellsOf(const NamedSummary &row) {
  const Summary &summary = row.summary;
  Cells cells{row.name};
  for (const double value : {summary.mean, summary.sd, summary.q025, summary.q50, summary.q975})
    cells.push_back(formatEstimate(value, summary));
  cells.insert(cells.end(),
               {formatSignificant(summary.mcseMean, 2), formatFixed(summary.essBulk, 0),
                formatFixed(summary.essTail, 0), formatFixed(summary.rhat, 3)});
  return cells;
}

} // namespace

std::string formatTable(std::span<const NamedSummary> rows, bool withDiagnostics) {
  std::vector<Cells> lines{
      {"variable", "mean", "sd", "2.5%", "50%", "97.5%", "mcse", "ess_bulk", "ess_tail", "rhat"}};
  std::ranges::transform(rows, std::back_inserter(lines), cellsOf);

  constexpr std::size_t kDiagnosticColumns = 4;
  for (Cells &cells : lines)
    cells.resize(cells.size() - (withDiagnostics ? 0 : kDiagnosticColumns));
  return alignColumns(lines);
}

std::string alignColumns(std::span<const Cells> lines) {
  std::vector<std::size_t> widths(lines[0].size());
  for (const Cells &cells : lines)
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], cells[column].size());

  std::string table;
  for (const Cells &cells : lines) {
    table += fmt::format("{:<{}}", cells[0], widths[0]);
    for (std::size_t column = 1; column < widths.size(); ++column)
      table += fmt::format("  {:>{}}", cells[column], widths[column]);
    table += '\n';
  }
  return table;
}

} // namespace lacewing::runtime
