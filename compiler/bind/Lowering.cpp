#include "compiler/bind/Lowering.h"

#include "compiler/bind/Builtins.h"
#include "compiler/bind/DistributionFunctions.h"
#include "compiler/bind/Problems.h"
#include "compiler/syntax/Problems.h"

#include <algorithm>
#include <numbers>
#include <utility>

namespace lacewing::bind {
namespace {

using Kind = ast::Expr::Kind;
using Indices = std::vector<std::optional<Tensor>>;

constexpr int kMostNestedDefinitions = 100;

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

/// The elements of `source` that the indices, which count from 1, select. No index selects all.
Tensor subset(const std::vector<Expr> &extents,
              const std::function<Expr(std::vector<Expr>)> &source, Indices indices,
              const std::string &name, const SourceRange &range) {
  if (indices.empty())
    indices.resize(extents.size());
  if (indices.size() != extents.size())
    Diagnostic(problem::kIndexCount, range, name,
               counted(extents.size(), "dimension", "dimensions"),
               counted(indices.size(), "index", "indices"))
        .raise();
  std::vector<Expr> shape;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (!indices[axis])
      indices[axis].emplace(std::vector{extents[axis]},
                            [](Tensor::Position k) { return k[0] + 1.0; });
    indices[axis] = indices[axis]->padded(1);
    shape.push_back(indices[axis]->extents[0]);
  }
  return {shape, [indices, source](Tensor::Position position) {
            std::vector<Expr> chosen;
            for (std::size_t axis = 0; axis < indices.size(); ++axis)
              chosen.push_back(indices[axis]->at(position.subspan(axis, 1)));
            return source(std::move(chosen));
          }};
}

Tensor subsetOfTensor(const Tensor &tensor, const Indices &indices, const ast::Expr &expr,
                      std::size_t rank) {
  if (indices.empty())
    return tensor;
  const Tensor full = tensor.padded(rank);
  const auto element = [full](std::vector<Expr> chosen) {
    for (Expr &index : chosen)
      index = index - 1.0;
    return full.at(chosen);
  };
  return subset(full.extents, element, indices, expr.name, expr.range);
}

} // namespace

void checkArity(const ast::Expr &call, std::size_t expected, const SourceRange &range) {
  if (call.operands.size() != expected)
    Diagnostic(problem::kArgumentCount, range, call.name,
               counted(expected, "argument", "arguments"), call.operands.size())
        .raise();
}

Tensor Lowering::lower(const ast::Expr &expr, Scope &scope) {
  Tensor value = context.expansion.guard(scope.definition ? builder.range() : expr.range,
                                         [&] { return lowerByKind(expr, scope); });
  for (const Expr &extent : value.extents)
    if (extent.is(ir::Op::Constant))
      checkSize(extent->constant, scope.place(expr));
  return value;
}

Tensor Lowering::lowerByKind(const ast::Expr &expr, Scope &scope) {
  switch (expr.kind) {
  case Kind::Number:
    return Expr(expr.number);
  case Kind::Name:
  case Kind::Subset:
    return lowerVariable(expr, scope);
  case Kind::Indexed:
    return lowerIndexed(expr, scope);
  case Kind::Call:
  case Kind::Operator:
    return lowerCall(expr, scope);
  case Kind::Empty:
    break;
  }
  // Only the extents of a declaration or a variate can be empty here.
  Diagnostic(problem::kUnexpectedToken, expr.range, "a size",
             fmt::format("`{}`", expr.range.text()))
      .raise();
}

Expr Lowering::lowerScalar(const ast::Expr &expr, Scope &scope) {
  const Tensor value = lower(expr, scope);
  builder.checkShapes(value.extents, {}, scope.place(expr));
  return value.flat(0.0);
}

Tensor Lowering::lowerIndex(const ast::Expr &expr, Scope &scope) {
  const std::optional<ast::Expr> loose = scope.definition ? std::nullopt : withLooseRange(expr);
  if (loose)
    context.ambiguity = {expr.range, "`:` binds before arithmetic",
                         fmt::format("it is `{}`", ast::print(*loose))};
  const bool outer = std::exchange(scope.indexing, true);
  Tensor index = lower(loose && context.dialect == Dialect::Bugs ? *loose : expr, scope);
  scope.indexing = outer;
  if (index.rank() > 1)
    builder.checkShapes(index.extents, {index.extents[0]}, scope.place(expr));
  return index;
}

Indices Lowering::lowerIndices(const ast::Expr &expr, Scope &scope) {
  Indices indices;
  for (const ast::Expr &operand : expr.operands) {
    if (operand.kind == Kind::Empty) {
      indices.emplace_back();
      continue;
    }
    const Tensor &index = indices.emplace_back(lowerIndex(operand, scope)).value();
    const SourceRange &range = scope.place(operand);
    if (const auto instance = firstFailure(builder.known(less(0.0, index.size()), range))) {
      Diagnostic diagnostic(problem::kEmptyRange, range, range.text());
      noteValues(context.store, builder.domain, *instance, 0.0, diagnostic);
      diagnostic.raise();
    }
  }
  return indices;
}

Tensor Lowering::select(int array, const Indices &indices, const ast::Expr &expr) {
  const std::vector<std::int64_t> &sizes = context.store[array].extents;
  const std::vector<Expr> extents(sizes.begin(), sizes.end());
  const int site = context.store.addSite(array, expr.range);
  Tensor result = subset(
      extents, [site](std::vector<Expr> chosen) { return ir::read(site, std::move(chosen)); },
      indices, expr.name, expr.range);
  for (std::size_t axis = 0; axis < indices.size(); ++axis)
    if (const Expr index = indices[axis] ? indices[axis]->flat(0.0) : 0.0; index.is(ir::Op::Read))
      if (const auto codes = context.store.given.find(context.store.sites[index->id].array);
          codes != context.store.given.end() && !codes->second->labels.empty())
        context.store.program.arrays[array].labels[axis] = codes->second->labels;
  if (const auto found = context.simplexAxes.find(array);
      found != context.simplexAxes.end() && result.rank() == 1) {
    const std::size_t axis = found->second;
    const Expr position = ir::counter(context.store.newAxis());
    result.simplex =
        result.extents[0] == extents[axis] && result.flat(position)[axis] == position + 1.0;
  }
  return result;
}

std::optional<Tensor> Lowering::lookUp(const std::string &name, Scope &scope) {
  if (const auto found = scope.names.find(name); found != scope.names.end())
    return found->second;
  const ast::Expr *value = scope.definition ? ir::findAssignment(*scope.definition, name) : nullptr;
  if (!value)
    return std::nullopt;
  if (!scope.pending.insert(name).second)
    Diagnostic(problem::kBadDefinition, scope.place(*value), scope.definition->names[0],
               "refers to itself")
        .raise();
  const Tensor result = lower(*value, scope);
  scope.pending.erase(name);
  return scope.names[name] = result;
}

Tensor Lowering::lowerVariable(const ast::Expr &expr, Scope &scope) {
  if (const std::optional<Tensor> local = lookUp(expr.name, scope))
    return subsetOfTensor(*local, lowerIndices(expr, scope), expr,
                          std::max(local->rank(), expr.operands.size()));
  static const std::map<std::string, double> constantsOfR{
      {"TRUE", 1}, {"FALSE", 0}, {"Inf", INFINITY}};
  if (speaksR(scope) && expr.kind == Kind::Name && constantsOfR.contains(expr.name))
    return Expr(constantsOfR.at(expr.name));
  if (!scope.definition) {
    const int array = context.arrayNamed(expr);
    return select(array, lowerIndices(expr, scope), expr);
  }
  const std::map<std::string_view, double> constants{
      {"Inf", INFINITY},
      {"pi", std::numbers::pi},
      {"in_bugs", context.dialect == Dialect::Bugs},
      {"in_nimble", context.dialect == Dialect::Nimble}};
  if (!constants.contains(expr.name))
    Diagnostic(problem::kBadDefinition, expr.range, scope.definition->names[0],
               fmt::format("uses `{}`, which is not one of its parameters", expr.name))
        .raise();
  return Expr(constants.at(expr.name));
}

Tensor Lowering::lowerIndexed(const ast::Expr &expr, Scope &scope) {
  Tensor value = lower(expr.operands[0], scope);
  ast::Expr written{.name = std::string(expr.operands[0].range.text()),
                    .operands = {expr.operands.begin() + 1, expr.operands.end()},
                    .range = scope.place(expr)};
  Indices indices = lowerIndices(written, scope);
  // The value has lost its extents of 1, so their indices go too.
  for (std::size_t k = indices.size(); k-- > 0 && indices.size() > value.rank();)
    if (indices[k] && indices[k]->rank() == 0 && indices[k]->scalar().is(1))
      indices.erase(indices.begin() + std::ptrdiff_t(k));
  while (indices.size() > value.rank() &&
         std::ranges::count(indices, false, &std::optional<Tensor>::has_value) > 0)
    indices.erase(std::ranges::find(indices, false, &std::optional<Tensor>::has_value));
  if (indices.empty())
    return value;
  const std::vector<Expr> extents = value.padded(std::max<std::size_t>(value.rank(), 1)).extents;
  for (std::size_t axis = 0; axis < std::min(indices.size(), extents.size()); ++axis) {
    if (!indices[axis])
      continue;
    const Spread all = builder.spread(indices[axis]->extents);
    const PlateBuilder elements{builder.store, builder.origin, all.domain};
    const Expr index = elements.knownWhole(indices[axis]->at(all.position), written.range);
    const Expr extent = elements.known(extents[axis], written.range);
    if (const auto k = firstFailure(both(atMost(1.0, index), atMost(index, extent))))
      Diagnostic(problem::kIndexRange, written.range, axis + 1, written.name, index.at(*k),
                 fmt::format("from 1 to {}", extent.at(*k)))
          .raise();
  }
  return subsetOfTensor(value, indices, written, extents.size());
}

Tensor Lowering::withRank(const Tensor &operand, std::size_t rank, std::string_view callee,
                          std::string_view what, const SourceRange &range) const {
  constexpr std::array kRanks{"a scalar", "a vector", "a matrix", "an array"};
  // A single value also serves as a vector or a matrix of one element.
  if (operand.rank() != rank && !builder.known(operand.size(), range).is(1))
    Diagnostic(problem::kArgumentShape, range, callee, kRanks.at(std::min<std::size_t>(rank, 3)),
               what, builder.describeShape(operand.extents))
        .raise();
  return operand.rank() > rank ? Tensor(operand.flat(0.0)) : operand;
}

std::vector<Expr> Lowering::checkCommonShape(const std::vector<Tensor> &operands,
                                             const SourceRange &range) const {
  const Tensor &widest = *std::ranges::max_element(operands, {}, &Tensor::rank);
  for (const Tensor &operand : operands)
    if (operand.rank() > 0)
      builder.checkShapes(widest.extents, operand.extents, range);
  return widest.extents;
}

Tensor Lowering::apply(ir::Op op, std::vector<Tensor> operands, const SourceRange &range) const {
  checkCommonShape(operands, range);
  return elementwise(std::move(operands),
                     [op](std::vector<Expr> elements) { return make(op, std::move(elements)); });
}

Scope Lowering::enter(const ast::Definition &definition, const ast::Expr &call, Scope &caller) {
  const std::vector<ast::Expr> &arguments = call.operands;
  Scope scope{.definition = &definition, .call = caller.place(call), .depth = caller.depth + 1};
  if (scope.depth > kMostNestedDefinitions)
    Diagnostic(
        problem::kBadDefinition, scope.call, call.name,
        fmt::format("calls itself, or lies more than {} definitions deep", kMostNestedDefinitions))
        .raise();
  checkArity(call, definition.parameters.size(), scope.call);
  std::vector<const ast::Expr *> given(arguments.size());
  for (const ast::Expr &argument : arguments) {
    if (argument.label.empty())
      continue;
    const auto named = std::ranges::find(definition.parameters, argument.label, &ast::Expr::name);
    if (named == definition.parameters.end() ||
        std::exchange(given[named - definition.parameters.begin()], &argument))
      Diagnostic(problem::kArgumentLabel, argument.range, call.name, argument.label).raise();
  }
  for (const ast::Expr &argument : arguments)
    if (argument.label.empty())
      *std::ranges::find(given, nullptr) = &argument;
  for (std::size_t k = 0; k < given.size(); ++k) {
    const ast::Expr &parameter = definition.parameters[k];
    Tensor value = lower(*given[k], caller);
    // A function maps over arrays where it does not say what it needs.
    if (definition.variate || parameter.kind == Kind::Subset)
      value = withRank(value, parameter.operands.size(), call.name,
                       fmt::format("`{}`", parameter.name), caller.place(*given[k]));
    scope.names[parameter.name] = value;
    scope.arguments[parameter.name] = given[k];
  }
  return scope;
}

Tensor Lowering::lowerCall(const ast::Expr &call, Scope &scope) {
  const ir::Library &library = context.library;
  const auto named = [&](const std::string &name) {
    return library.find(ir::Library::Kind::Function, name, call.operands.size());
  };
  const ast::Definition *function = named(call.name);
  if (!function && speaksR(scope))
    function = named("R." + call.name);
  if (function) {
    Scope inner = enter(*function, call, scope);
    if (std::optional<Tensor> value = lookUp("value", inner))
      return *value;
    Diagnostic(problem::kBadDefinition, function->range, call.name, "assigns nothing to `value`")
        .raise();
  }
  if (std::optional<Tensor> value = lowerBuiltin(*this, call, scope))
    return *value;
  if (std::optional<Tensor> value = lowerDistributionFunction(*this, call, scope))
    return *value;
  refuseIfUnsupported(call);
  Diagnostic diagnostic(problem::kUnknownFunction, call.range, call.name);
  std::vector<std::string> names = library.names(ir::Library::Kind::Function);
  std::ranges::copy(builtinNames(), std::back_inserter(names));
  if (const auto close = closestSpelling(call.name, names))
    diagnostic.hint(fmt::format("did you mean `{}`?", *close));
  diagnostic.raise();
}

} // namespace lacewing::bind
