#include "compiler/bind/Variables.h"

#include "compiler/bind/Distribution.h"
#include "compiler/bind/Problems.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace lacewing::bind {
namespace {

using ir::Role;

void enterBranch(const ast::Expr &condition, Lowering &lowering, Scope &scope) {
  PlateBuilder &builder = lowering.builder;
  const Expr value =
      resolveWhole(builder.store, builder.domain, lowering.lowerScalar(condition, scope));
  if (!value.isData())
    Diagnostic(problem::kNotFixed, condition.range, condition.range.text())
        .hint("`if` chooses statements before sampling; to choose between values, use "
              "`ifelse(condition, a, b)`")
        .raise();
  const bool bugs = lowering.context.dialect == Dialect::Bugs;
  builder.domain =
      builder.domain.restrictedTo(ir::instancesWhere(builder.domain.count, [&](std::int64_t k) {
        return bugs ? value.at(k) >= 1 : value.at(k) != 0;
      }));
}

/// Refuses a nest that is too large before the first of its loops fills the memory. That loop makes
/// at least `passes`, and so does any other whose range can be found without entering it.
void checkNest(std::span<const ast::Loop *const> nest, double passes, Lowering lowering,
               Scope scope) {
  std::set<std::string> counters{nest.front()->counter};
  for (const ast::Loop *loop : nest.subspan(1)) {
    bool unknown = loop->counter.empty();
    ir::forEachExpr(loop->values,
                    [&](const ast::Expr &part) { unknown |= counters.contains(part.name); });
    if (unknown || passes == 0)
      return;
    const Expr extent = lowering.lowerIndex(loop->values, scope).size();
    passes *= lowering.builder.known(extent, loop->values.range)->range.lower;
    checkSize(passes, loop->range);
    counters.insert(loop->counter);
  }
}

/// Enters the first loop of `nest`.
void enterLoop(std::span<const ast::Loop *const> nest, Lowering &lowering, Scope &scope) {
  constexpr double kManyPasses = 1e6;
  const ast::Loop &loop = *nest.front();
  PlateBuilder &builder = lowering.builder;
  const Tensor values = lowering.lowerIndex(loop.values, scope).padded(1);
  const ir::Range extent = builder.known(values.extents[0], loop.values.range)->range;
  checkSize(extent.upper, loop.range);
  if (const double passes = extent.lower * static_cast<double>(builder.domain.count);
      passes > kManyPasses)
    checkNest(nest, passes, lowering, scope);
  Spread inner = builder.spread(values.extents, true);
  builder.domain = std::move(inner.domain);
  if (builder.domain.count == 0)
    return;
  const int axis = builder.store.newAxis();
  const Expr counter = builder.knownWhole(values.at(inner.position), loop.values.range);
  std::erase_if(builder.domain.axes, [](const auto &entry) { return entry.second.name.empty(); });
  builder.domain.axes[axis] = {counter, loop.counter};
  scope.names[loop.counter] = ir::counter(axis);
}

std::vector<std::int64_t> withoutOnes(std::vector<std::int64_t> extents) {
  std::erase(extents, 1);
  return extents;
}

/// Orders the instances as their targets lie in memory, so that those are contiguous.
void sortByTarget(BoundRelation &relation) {
  PlateBuilder &builder = relation.lowering.builder;
  std::vector<Expr> keys;
  for (const std::optional<Tensor> &index : relation.indices)
    if (index)
      keys.insert(keys.begin(), builder.known(index->flat(0.0), relation.syntax.target.range));
  const auto before = [&](std::int32_t a, std::int32_t b) {
    for (const Expr &key : keys)
      if (key.at(a) != key.at(b))
        return key.at(a) < key.at(b);
    return false;
  };
  std::vector<std::int32_t> order(builder.domain.count);
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::is_sorted(order, before))
    return;
  std::ranges::stable_sort(order, before);
  builder.domain = builder.domain.restrictedTo(order);
}

} // namespace

Variables::Variables(Context &shared, std::span<const ir::Relation> model,
                     std::span<const ast::Expr> declarations, const Dataset &dataset)
    : context(shared), relations(model), bounds(model.size()) {
  for (int relation = 0; relation < std::ssize(relations); ++relation)
    variables[relations[relation].target.name].definers.push_back(relation);
  for (const auto &[name, array] : dataset.arrays)
    variables[name].data = &array;
  for (const ast::Expr &declaration : declarations)
    if (const auto used = variables.find(declaration.name); used != variables.end())
      used->second.declaration = &declaration;
  for (const ir::Relation &relation : relations) {
    const ast::Expr &call = relation.value;
    const ast::Definition *distribution =
        relation.stochastic
            ? context.library.find(ir::Library::Kind::Distribution, call.name, call.operands.size())
            : nullptr;
    if (distribution && isObservableFunction(*distribution))
      for (const ast::Expr &argument : call.operands)
        confined.insert(argument.name);
  }
}

std::span<const int> Variables::definersOf(const std::string &name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? std::span<const int>() : found->second.definers;
}

BoundRelation &Variables::bound(int relation) {
  if (bounds[relation])
    return *bounds[relation];
  // An array with many relations has all their left sides lowered at once.
  context.expansion.startRelation();
  BoundRelation fresh{relations[relation], {context, {context.store, relation, {}}}, {}, {}};
  PlateBuilder &builder = fresh.lowering.builder;
  for (std::span nest = fresh.syntax.loops; !nest.empty() && builder.domain.count > 0;
       nest = nest.subspan(1))
    if (nest.front()->counter.empty())
      enterBranch(nest.front()->values, fresh.lowering, fresh.scope);
    else
      enterLoop(nest, fresh.lowering, fresh.scope);
  if (builder.domain.count > 0) {
    fresh.indices = fresh.lowering.lowerIndices(fresh.syntax.target, fresh.scope);
    sortByTarget(fresh);
  }
  // Evaluating the loops may have come back here, to size the relation's own array.
  return bounds[relation] ? *bounds[relation] : bounds[relation].emplace(std::move(fresh));
}

Tensor Variables::target(int relation) {
  const ast::Expr &left = relations[relation].target;
  const int array = arrayNamed(left);
  BoundRelation &own = bound(relation);
  return own.lowering.select(array, own.indices, left);
}

void Variables::offerShape(const ir::Relation &relation, const std::vector<Expr> &extents) {
  if (!relation.target.operands.empty() || extents.empty() ||
      !std::ranges::all_of(relation.loops, &std::string::empty, &ast::Loop::counter))
    return;
  auto &offered = variables.at(relation.target.name).offered.emplace();
  for (const Expr &extent : extents) {
    checkSize(extent.at(0), relation.value.range);
    offered.push_back(static_cast<std::int64_t>(std::max(extent.at(0), 0.0)));
  }
}

std::vector<std::int64_t> Variables::extentsFromLeftSides(const Variable &variable,
                                                          const ast::Expr &name) {
  std::vector<std::int64_t> extents;
  std::vector<bool> leftEmpty;
  for (const int relation : variable.definers) {
    const ast::Expr &left = relations[relation].target;
    extents.resize(std::max(extents.size(), left.operands.size()));
    leftEmpty.resize(extents.size());
    BoundRelation &own = bound(relation);
    for (std::size_t axis = 0; axis < own.indices.size(); ++axis) {
      if (!own.indices[axis]) {
        leftEmpty[axis] = true;
        continue;
      }
      const Spread all = own.lowering.builder.spread(own.indices[axis]->extents);
      const PlateBuilder elements{context.store, relation, all.domain};
      const double largest =
          elements.knownWhole(own.indices[axis]->at(all.position), left.operands[axis].range)
              ->range.upper;
      checkSize(largest, left.range);
      extents[axis] = std::max(extents[axis], static_cast<std::int64_t>(std::max(largest, 1.0)));
    }
  }
  for (std::size_t axis = 0; axis < extents.size(); ++axis)
    if (leftEmpty[axis] && extents[axis] == 0)
      Diagnostic(problem::kUnknownSize, relations[variable.definers[0]].target.range, name.name)
          .hint("write a range such as `1:K` in place of the empty index")
          .raise();
  return extents.empty() ? variable.offered.value_or(std::vector<std::int64_t>{1}) : extents;
}

std::vector<std::int64_t> Variables::extentsOf(const Variable &variable, const ast::Expr &name) {
  if (!variable.declaration || variable.declaration->operands.empty())
    return variable.data ? variable.data->extents : extentsFromLeftSides(variable, name);
  Lowering lowering{context, {context.store, 0, {}}};
  Scope scope;
  std::vector<std::int64_t> extents;
  for (const ast::Expr &extent : variable.declaration->operands) {
    const double size =
        lowering.builder.knownWhole(lowering.lowerScalar(extent, scope), extent.range).at(0);
    checkSize(size, extent.range);
    extents.push_back(static_cast<std::int64_t>(std::max(size, 0.0)));
  }
  if (variable.data && withoutOnes(extents) != withoutOnes(variable.data->extents))
    Diagnostic(problem::kDeclaredSize, variable.declaration->range, name.name,
               fmt::to_string(fmt::join(extents, " by ")),
               fmt::to_string(fmt::join(variable.data->extents, " by ")))
        .note("the data are here", variable.data->range)
        .raise();
  return extents;
}

int Variables::arrayNamed(const ast::Expr &name) {
  const auto found = variables.find(name.name);
  if (found == variables.end())
    failUnknown(name);
  Variable &variable = found->second;
  if (variable.array >= 0)
    return variable.array;
  if (std::exchange(variable.sizing, true))
    Diagnostic(problem::kUnknownSize, name.range, name.name)
        .note("its size depends on itself")
        .raise();
  const std::vector<std::int64_t> extents = extentsOf(variable, name);
  checkSize(std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies()), name.range);
  Store &store = context.store;
  variable.array = store.addArray(name.name, extents, Role::Undefined);
  if (variable.data) {
    store.given[variable.array] = variable.data;
    std::ranges::copy(variable.data->values, store.values(variable.array).begin());
    std::ranges::transform(
        variable.data->values, store.roles(variable.array).begin(),
        [](double value) { return std::isnan(value) ? Role::Undefined : Role::Data; });
  }
  if (!variable.definers.empty()) {
    markDefinitions(variable);
    findSimplexAxis(variable);
  }
  return variable.array;
}

void Variables::markDefinitions(const Variable &variable) {
  Store &store = context.store;
  // WinBUGS allows an element one relation of each kind.
  const bool eachKind = context.dialect == Dialect::Bugs;
  std::vector<int> definers(store[variable.array].size() * (eachKind ? 2 : 1), -1);
  for (const int relation : variable.definers) {
    const ir::Relation &syntax = relations[relation];
    store.program.origins[relation].array = variable.array;
    if (bound(relation).lowering.builder.domain.count == 0)
      continue;
    const Tensor left = target(relation);
    const Spread all = bound(relation).lowering.builder.spread(left.extents);
    const Expr offsets = resolveOffset(store, all.domain, left.at(all.position));
    const bool computed =
        !syntax.stochastic || isObservableFunction(findDistribution(context.library, syntax.value));
    const std::span<Role> roles = store.roles(variable.array);
    for (std::int64_t k = 0; k < all.domain.count; ++k) {
      const std::int32_t offset = offsets.wholeAt(k);
      const auto name = [&] { return store[variable.array].elementName(offset); };
      if (const int other = std::exchange(
              definers[eachKind ? 2 * offset + (syntax.stochastic ? 1 : 0) : offset], relation);
          other >= 0) {
        Diagnostic diagnostic(problem::kDefinedTwice, syntax.target.range, name());
        noteValues(store, all.domain, k, 0.0, diagnostic);
        if (other == relation)
          diagnostic.hint("the left side must differ at each pass of the loops around it");
        else
          diagnostic.note("it is also defined here", relations[other].target.range);
        diagnostic.raise();
      }
      if (roles[offset] != Role::Data)
        roles[offset] =
            computed || roles[offset] == Role::Computed ? Role::Computed : Role::Parameter;
      else if (!syntax.stochastic)
        Diagnostic(problem::kComputedData, syntax.target.range, name(),
                   store.values(variable.array)[offset])
            .note("the data are here", variable.data->range)
            .hint("make that element NA in the data")
            .raise();
    }
  }
}

void Variables::findSimplexAxis(const Variable &variable) {
  const std::vector<std::int64_t> extents = context.store[variable.array].extents;
  std::set<std::size_t> axes;
  for (const int relation : variable.definers) {
    const ir::Relation &syntax = relations[relation];
    if (variable.data || !syntax.stochastic || bound(relation).lowering.builder.domain.count == 0 ||
        spaceOf(findDistribution(context.library, syntax.value)) != ir::Space::Simplex)
      return;
    const Tensor left = target(relation);
    if (left.rank() != 1)
      return;
    const Expr position = ir::counter(context.store.newAxis());
    const Expr read = left.flat(position);
    const auto axis = std::ranges::find(read->operands, position + 1.0) - read->operands.begin();
    if (axis == std::ssize(extents) || !left.extents[0].is(static_cast<double>(extents[axis])))
      return;
    axes.insert(axis);
  }
  if (axes.size() == 1)
    context.simplexAxes[variable.array] = *axes.begin();
}

void Variables::failUnknown(const ast::Expr &name) const {
  Diagnostic diagnostic(problem::kUnknownVariable, name.range, name.name);
  std::vector<std::string> names;
  for (const auto &[known, variable] : variables)
    names.push_back(known);
  if (const auto close = closestSpelling(name.name, names))
    diagnostic.hint(fmt::format("did you mean `{}`?", *close));
  diagnostic.raise();
}

} // namespace lacewing::bind
