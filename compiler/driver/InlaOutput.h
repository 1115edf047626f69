#pragma once
#include "runtime/inla/Inla.h"

#include <filesystem>

namespace lacewing {

/// What a fit by INLA has beside its summaries.
struct InlaOutput {
  runtime::InlaFit fit;
  /// The names of the rows of its criteria.
  std::vector<std::string> observations;

  /// Lines for the terminal.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] double sumOfLogCpo() const;
  /// `pathFor` gives the place for a file of that name.
  void writeTables(std::span<const std::string> monitors,
                   const std::function<std::filesystem::path(const std::string &)> &pathFor) const;
};

} // namespace lacewing
