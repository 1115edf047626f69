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

void addDistributionFunctions(std::vector<ast::Statement> &statements,
                              const std::function<bool(const ast::Relation &)> &wanted) {
  for (std::size_t k = 0, count = statements.size(); k < count; ++k) {
    if (auto *loop = std::get_if<ast::Loop>(&statements[k].node)) {
      addDistributionFunctions(loop->body, wanted);
      continue;
    }
    ast::Relation relation = std::get<ast::Relation>(statements[k].node);
    if (!wanted(relation))
      continue;
    relation.stochastic = false;
    relation.value.name = "cdf." + relation.value.name.substr(1);
    relation.value.operands.insert(relation.value.operands.begin(), relation.target);
    relation.target.name = distributionArray(relation.target.name);
    statements.push_back({std::move(relation)});
  }
}

/// What those relations compute for the nodes of a plate, if one plate computes it all.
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

ast::File withDistributionFunctions(ast::File file, const Dataset &data) {
  std::set<std::string> given;
  for (const auto &[name, array] : data.arrays)
    given.insert(name);
  for (const auto *block : {&file.data, &file.model})
    for (const Relation &relation : flatten(*block))
      if (block == &file.data || !relation.stochastic)
        given.insert(relation.target.name);
  const Library library(file.definitions);
  addDistributionFunctions(file.model, [&](const ast::Relation &relation) {
    if (!relation.stochastic || !relation.bounds.empty() || !given.contains(relation.target.name) ||
        !relation.value.name.starts_with('d'))
      return false;
    const ast::Definition *law = library.find(Library::Kind::Distribution, relation.value.name,
                                              relation.value.operands.size());
    return law && (findAssignment(*law, "logcdf") || findAssignment(*law, "logsurvival"));
  });
  return file;
}

std::variant<std::vector<ObservedPlate>, Declined> findObservations(const Dependence &dependence,
                                                                    const UnknownSet &field) {
  const Program &program = dependence.program;
  const Writers writers(program.computations);
  std::vector<ObservedPlate> plates;
  std::map<int, std::vector<bool>> seen;
  for (const Density &whole : program.observations.value()) {
    const int array = program.origins[whole.origin].array;
    const std::span<const Role> roles = program.rolesOf(program.arrays[array]);
    // A censored node may have its own density here, beside the probability that has replaced it.
    const bool readsOwnNode = std::ranges::any_of(loadsOf({whole.value}), [&](const Expr &access) {
      return access[0] == whole.node + program.arrays[array].base;
    });
    const std::vector<std::int32_t> observed = instancesWhere(whole.count, [&](std::int32_t k) {
      const Role role = roles[whole.node.wholeAt(k)];
      return role == Role::Data || (role == Role::Integrated && !readsOwnNode);
    });
    if (observed.empty() || whole.value.isData())
      continue;
    const Density plate = whole.restrictedTo(observed);
    std::optional<FieldTerm> term = findLinearForm(dependence, plate.value, field);
    std::vector<bool> &marks = seen.try_emplace(array, roles.size()).first->second;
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
