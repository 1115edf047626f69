#include "compiler/syntax/Diagnostic.h"

#include <algorithm>
#include <cctype>

namespace lacewing {
namespace {

/// A slip of case costs less than any other edit, so `Tau` suggests `tau` before `Tav`.
constexpr std::size_t kCaseCost = 1;
constexpr std::size_t kEditCost = 16;
/// The cost of a comparison is the product of the lengths.
constexpr std::size_t kLongestWord = 100;

std::size_t substitutionCost(unsigned char from, unsigned char to) {
  if (from == to)
    return 0;
  return std::tolower(from) == std::tolower(to) ? kCaseCost : kEditCost;
}

/// Optimal string alignment: Levenshtein's edits, and swaps of neighbours.
std::size_t editCost(std::string_view from, std::string_view to) {
  std::vector<std::size_t> twoBack(to.size() + 1), previous(to.size() + 1), row(to.size() + 1);
  for (std::size_t j = 0; j <= to.size(); ++j)
    row[j] = j * kEditCost;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    twoBack.swap(previous);
    previous.swap(row);
    row[0] = i * kEditCost;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({previous[j] + kEditCost, row[j - 1] + kEditCost,
                         previous[j - 1] + substitutionCost(from[i - 1], to[j - 1])});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        row[j] = std::min(row[j], twoBack[j - 2] + kEditCost);
    }
  }
  return row.back();
}

} // namespace

std::optional<std::string> closestSpelling(std::string_view word,
                                           std::span<const std::string> candidates) {
  // One edit in three letters: any two short names are an edit or two apart.
  const std::size_t allowedEdits = std::min<std::size_t>(word.size() / 3, 3);
  std::size_t costToBeat = (allowedEdits + 1) * kEditCost;
  std::optional<std::string> closest;
  for (const std::string &candidate : candidates) {
    if (word.size() > kLongestWord || candidate.size() > word.size() + allowedEdits)
      continue;
    const std::size_t cost = editCost(word, candidate);
    if (cost > 0 && cost < costToBeat) {
      costToBeat = cost;
      closest = candidate;
    }
  }
  return closest;
}

} // namespace lacewing
