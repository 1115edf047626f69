#pragma once
#include "compiler/data/Dataset.h"
#include "test/unit/syntax/Refusal.h"

#include <fmt/format.h>

namespace lacewing {

using Cases = std::vector<std::pair<std::string, std::string>>;

/// Reads files into one dataset, and shows it as text such as `A 2x2: 1 2 3 nan; N 1: 3`.
struct Reading {
  Reading(const std::string &fileName, const std::string &text,
          ElementOrder order = ElementOrder::Detect) {
    add(fileName, text, order);
  }

  Reading &add(const std::string &fileName, const std::string &text,
               ElementOrder order = ElementOrder::Detect) {
    readData(makeSource(fileName, text), dataset, warnings, order);
    return *this;
  }

  /// The arrays with their labels, then the ids of the warnings.
  [[nodiscard]] std::string shown() const {
    std::vector<std::string> parts;
    for (const auto &[name, array] : dataset.arrays) {
      parts.push_back(fmt::format("{} {}: {}", name, fmt::join(array.extents, "x"),
                                  fmt::join(array.values, " ")));
      if (!array.labels.empty())
        parts.back() += fmt::format(" ({})", fmt::join(array.labels, "|"));
    }
    for (const Diagnostic &warning : warnings)
      parts.push_back(fmt::format("[{}]", warning.id));
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  Dataset dataset;
  Warnings warnings;
};

/// The first line of the error that a file raises, without the file's name.
inline std::string errorIn(const std::string &fileName, const std::string &text) {
  const std::string line = firstLine(refusalOf([&] { return Reading(fileName, text); }));
  return line.starts_with(fileName) ? line.substr(fileName.size() + 1) : line;
}

} // namespace lacewing
