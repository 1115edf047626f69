#include "compiler/report/Replication.h"

#include "compiler/posterior/Evaluation.h"
#include "compiler/posterior/Replicates.h"
#include "compiler/report/Outline.h"
#include "compiler/report/Subject.h"

#include <algorithm>
#include <numbers>

namespace lacewing::report {
namespace {

constexpr std::size_t kMostChecked = 8;
constexpr std::size_t kMostElements = 4000;
constexpr std::size_t kSimulations = 400;
constexpr std::size_t kFewestSimulations = 80;
/// With more than this, the unknowns barely follow any one observation.
constexpr std::size_t kObservationsPerUnknown = 20;

std::size_t countUnknownsBehind(const Outline::Variable &variable, const Outline &outline,
                                const ir::Program &program) {
  std::size_t count = 0;
  for (const std::size_t ancestor : outline.ancestorsOf(*outline.find(variable.name)))
    if (const ir::Array *array = program.findArray(outline.variables[ancestor].name);
        array && array->name != variable.name)
      count += std::ranges::count(program.rolesOf(*array), ir::Role::Parameter);
  return count;
}

/// The offset in `array` of the element with the same indices, or -1.
std::int64_t sameElement(const ir::Array &twin, std::int64_t offset, const ir::Array &array) {
  std::int64_t found = 0, stride = 1;
  for (std::size_t axis = 0; axis < twin.extents.size(); ++axis) {
    const std::int64_t index = offset % twin.extents[axis];
    if (axis >= array.extents.size() || index >= array.extents[axis])
      return -1;
    found += stride * index;
    offset /= twin.extents[axis];
    stride *= array.extents[axis];
  }
  return found;
}

} // namespace

Replication::Replication(const Study &study) : program(compileAgain(withReplicates(study))) {
  const Outline outline(study);
  for (std::size_t checked = 0; const Outline::Variable &source : outline.variables) {
    const ir::Array *array = program.findArray(source.name);
    const ir::Array *twin = program.findArray(replicateOf(source.name));
    if (!source.observed || !array || !twin)
      continue;
    Replicated variable{source.name};
    if (source.exact)
      variable.obstacle =
          fmt::format("`{}` only records a fact about other nodes", source.relations[0].value.name);
    else if (checked == kMostChecked)
      variable.obstacle = fmt::format("a report checks only {} variables", kMostChecked);
    else
      variable.obstacle = collect(variable, source.relations[0].value.name, *array, *twin);
    variable.closelyFitted =
        kObservationsPerUnknown * countUnknownsBehind(source, outline, program) > variable.elements;
    checked += variable.values.empty() ? 0 : 1;
    if (!variable.values.empty() || !variable.obstacle.empty())
      variables.push_back(std::move(variable));
  }
}

std::string Replication::collect(Replicated &variable, std::string_view law, const ir::Array &array,
                                 const ir::Array &twin) {
  struct Element {
    double value;
    bool censored;
    ir::Cell replicate;
  };
  const bool mayBeCensored = std::ranges::any_of(program.origins, [&](const ir::Origin &origin) {
    return origin.censored && origin.array == &array - program.arrays.data();
  });
  std::vector<Element> elements;
  double least = INFINITY, greatest = -INFINITY, lastCensored = -INFINITY;
  for (std::int64_t k = 0; k < twin.size(); ++k) {
    const std::int64_t offset = sameElement(twin, k, array);
    const ir::Role twinRole = program.rolesOf(twin)[k];
    if (offset < 0 || twinRole == ir::Role::Undefined)
      continue;
    const ir::Role role = program.rolesOf(array)[offset];
    const bool censored = mayBeCensored && role == ir::Role::Parameter;
    if (role != ir::Role::Data && !censored)
      continue;
    if (twinRole != ir::Role::Predictive)
      return "its distribution cannot be simulated";
    if (censored && program.bounds.upper[array.base + offset] < INFINITY)
      return "it is censored from above or to intervals, so the values that were seen are not a "
             "fair sample";
    const double value =
        censored ? program.bounds.lower[array.base + offset] : program.valuesOf(array)[offset];
    elements.push_back({value, censored, twin.base + static_cast<ir::Cell>(k)});
    if (censored) {
      lastCensored = std::max(lastCensored, value);
    } else {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
  if (mayBeCensored && !(lastCensored >= least))
    return "it is censored, but not by fixed lower limits among its values";
  if (least == greatest &&
      (least == 0 || (least == 1 && (law == "dbern" || law.starts_with("dbin")))))
    return fmt::format("every given value is {}, as in a {}", least,
                       least == 0 ? "zeros trick" : "ones trick or a list of known states");
  variable.elements = elements.size();
  for (const std::size_t k : evenlySpread(elements.size(), kMostElements)) {
    variable.values.push_back(elements[k].value);
    variable.censored.push_back(elements[k].censored);
    cells.push_back(elements[k].replicate);
  }
  return "";
}

void Replication::simulate(const JointDraws &draws, std::uint64_t seed,
                           const runtime::Watch &watch) {
  Evaluation evaluation(program, cells, draws, seed);
  for (std::size_t k = 0; k < kSimulations && (k < kFewestSimulations || !watch.mustStop()); ++k) {
    // Golden steps cover the draws evenly, wherever they stop.
    const auto draw = static_cast<std::size_t>(std::fmod(k * std::numbers::phi, 1) * draws.count());
    auto next = evaluation.at(draws[draw], k).begin();
    for (Replicated &variable : variables) {
      variable.replicates.emplace_back(next, next + std::ssize(variable.values));
      next += std::ssize(variable.values);
    }
  }
}

} // namespace lacewing::report
