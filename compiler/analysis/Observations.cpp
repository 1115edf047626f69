#include "compiler/analysis/Observations.h"

#include "compiler/ir/Library.h"
#include "compiler/ir/Model.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

/// No model can spell it.
std::string distributionArray(const std::string &variable) {
  return fmt::format("cdf({})", variable);
}

void addTwins(std::vector<ast::Statement> &statements, const MakeTwins &make) {
  for (std::size_t k = 0, count = statements.size(); k < count; ++k)
    if (auto *loop = std::get_if<ast::Loop>(&statements[k].node))
      addTwins(loop->body, make);
    else
      for (ast::Relation &twin : make(std::get<ast::Relation>(statements[k].node)))
        statements.push_back({std::move(twin)});
}

/// What the distribution functions are for the nodes of a plate, if one plate computes it all.
std::optional<Expr> distributionOf(const Program &program, const Writers &writers,
                                   const Density &plate) {
  const Array &variable = program.arrays[program.origins[plate.origin].array];
  const Array *function = program.findArray(distributionArray(variable.name));
  if (!function || function->base < 0 || function->extents.size() != variable.extents.size())
    return std::nullopt;
  std::set<int> plates;
  std::vector<std::int32_t> instances;
  for (std::int64_t k = 0; k < plate.count; ++k) {
    std::int64_t rest = plate.node.wholeAt(k), offset = 0, stride = 1;
    for (std::size_t axis = 0; axis < variable.extents.size(); ++axis) {
      if (rest % variable.extents[axis] >= function->extents[axis])
        return std::nullopt;
      offset += stride * (rest % variable.extents[axis]);
      rest /= variable.extents[axis];
      stride *= function->extents[axis];
    }
    const Instance writer = writers[function->base + static_cast<Cell>(offset)];
    plates.insert(writer.plate);
    instances.push_back(writer.index);
  }
  if (plates.size() != 1 || *plates.begin() < 0)
    return std::nullopt;
  return gathering(instances)(program.computations[*plates.begin()].value);
}

} // namespace

ast::File withTwins(ast::File file, const Dataset &data, const MakeTwins &make) {
  std::set<std::string> given;
  for (const auto &[name, array] : data.arrays)
    given.insert(name);
  for (const auto *block : {&file.data, &file.model})
    for (const Relation &relation : flatten(*block))
      if (block == &file.data || !relation.stochastic)
        given.insert(relation.target.name);
  addTwins(file.model, [&](const ast::Relation &relation) {
    return relation.stochastic && given.contains(relation.target.name)
               ? make(relation)
               : std::vector<ast::Relation>();
  });
  return file;
}

ast::Relation functionOfNode(ast::Relation relation, std::string_view prefix, std::string array) {
  relation.stochastic = false;
  relation.bounds.clear();
  relation.value.name.replace(0, 1, prefix);
  relation.value.operands.insert(relation.value.operands.begin(), relation.target);
  relation.target.name = std::move(array);
  return relation;
}

ast::File withDistributionFunctions(const ast::File &file, const Dataset &data) {
  const Library library(file.definitions);
  return withTwins(file, data, [&](const ast::Relation &relation) -> std::vector<ast::Relation> {
    const ast::Definition *law = library.find(Library::Kind::Distribution, relation.value.name,
                                              relation.value.operands.size());
    if (!relation.bounds.empty() || !relation.value.name.starts_with('d') || !law ||
        !(findAssignment(*law, "logcdf") || findAssignment(*law, "logsurvival")))
      return {};
    return {functionOfNode(relation, "cdf.", distributionArray(relation.target.name))};
  });
}

std::vector<Density> observedDensities(const Program &program) {
  std::vector<Density> plates;
  for (const Density &whole : program.observations.value()) {
    const Array &array = program.arrays[program.origins[whole.origin].array];
    const std::span<const Role> roles = program.rolesOf(array);
    // A censored node may have its own density here, beside the probability that has replaced it.
    const bool readsOwnNode = std::ranges::any_of(loadsOf({whole.value}), [&](const Expr &access) {
      return access[0] == whole.node + array.base;
    });
    const std::vector<std::int32_t> observed = instancesWhere(whole.count, [&](std::int32_t k) {
      const Role role = roles[whole.node.wholeAt(k)];
      return role == Role::Data || (role == Role::Integrated && !readsOwnNode);
    });
    if (!observed.empty() && !whole.value.is(0))
      plates.push_back(whole.restrictedTo(observed));
  }
  return plates;
}

std::variant<std::vector<ObservedPlate>, Declined> findObservations(const Dependence &dependence,
                                                                    const UnknownSet &field) {
  const Program &program = dependence.program;
  const Writers writers(program.computations);
  std::vector<ObservedPlate> plates;
  std::map<int, std::vector<bool>> seen;
  for (const Density &plate : observedDensities(program)) {
    if (plate.value.isData())
      continue;
    const int array = program.origins[plate.origin].array;
    std::optional<FieldTerm> term = findLinearForm(dependence, plate.value, field);
    std::vector<bool> &marks = seen.try_emplace(array, program.arrays[array].size()).first->second;
    for (std::int64_t k = 0; k < plate.count; ++k) {
      if (!term || marks[plate.node.wholeAt(k)])
        return Declined{fmt::format("{} is not one term in one linear predictor for each node",
                                    dependence.describe(plate))};
      marks[plate.node.wholeAt(k)] = true;
    }
    plates.push_back({plate, std::move(*term)});
    if (const std::optional<Expr> below = distributionOf(program, writers, plate))
      if (const std::optional<FieldTerm> own = findLinearForm(dependence, *below, field);
          own && own->predictors[0].value == plates.back().term.predictors[0].value)
        plates.back().below = own->form;
  }
  if (plates.empty())
    return Declined{"nothing is observed"};
  return plates;
}

} // namespace lacewing
