#include "compiler/driver/Inits.h"

#include "compiler/driver/Problems.h"

#include <utility>

namespace lacewing {

using namespace ir;

std::vector<double> placeInits(const Program &program, const Dataset &inits, Warnings &warnings) {
  const std::vector<Space> spaces = program.cellSpaces();
  std::vector<double> values(program.cellCount(), NAN);
  for (const auto &[name, given] : inits.arrays) {
    const Array *array = program.findArray(name);
    if (!array) {
      warnings.emplace_back(problem::kIgnoredInit, given.range, name,
                            "the model has no such variable");
      continue;
    }
    if (std::ssize(given.values) != array->size())
      Diagnostic(problem::kBadInit, given.range, name,
                 fmt::format("has {} elements, but the variable has {}", given.values.size(),
                             array->size()))
          .raise();
    bool warned = false;
    for (std::int64_t offset = 0; offset < array->size(); ++offset) {
      const double value = given.values[offset];
      const Role role = program.rolesOf(*array)[offset];
      if (std::isnan(value) || role == Role::Predictive)
        continue;
      if (role != Role::Parameter) {
        if (!std::exchange(warned, true))
          warnings.emplace_back(problem::kIgnoredInit, given.range, array->elementName(offset),
                                "it is not a parameter");
        continue;
      }
      const Cell cell = array->base + static_cast<Cell>(offset);
      // A value may lie on an open bound; it is moved inside later.
      const double nearest =
          std::clamp(value, program.bounds.lower[cell], program.bounds.upper[cell]);
      if (!(std::abs(value - nearest) <= DBL_MIN + DBL_EPSILON * std::abs(value)) ||
          (spaces[cell] == Space::Whole && value != std::floor(value)))
        Diagnostic(problem::kBadInit, given.range, array->elementName(offset),
                   fmt::format("is {}, which it cannot be", value))
            .raise();
      values[cell] = value;
    }
  }
  return values;
}

} // namespace lacewing
