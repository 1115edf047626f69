#include "compiler/bind/Distribution.h"

#include "compiler/bind/Problems.h"
#include "compiler/bind/Temporaries.h"

#include <algorithm>

namespace lacewing::bind {

using ir::Op;

namespace {

/// The point at which `isBefore` turns false, by a bisection that is unrolled into one expression.
/// The first steps find its order of magnitude, and the rest its digits.
Expr findBoundary(const std::function<Expr(const Expr &)> &isBefore, bool whole) {
  const double unit = whole ? 1 : 1e-100;
  const double mostOrder = whole ? 64 : 512;
  const int binaryDigits = whole ? 32 : 48;
  const auto atOrder = [&](const Expr &order) { return unit * make(Op::Sinh, {order}); };
  Expr order = -mostOrder;
  for (auto stride = static_cast<int>(mostOrder); stride > 0; stride /= 2)
    order = order + select(isBefore(atOrder(order + stride)), stride, 0.0);
  Expr low = atOrder(order);
  const Expr width = atOrder(order + 1.0) - low;
  for (int digit = 1; digit <= binaryDigits; ++digit) {
    const Expr middle = low + std::ldexp(1.0, -digit) * width;
    low = select(isBefore(middle), middle, low);
  }
  return whole ? floor(low) + 1.0 : low;
}

} // namespace

const ast::Definition &findDistribution(const ir::Library &library, const ast::Expr &call) {
  constexpr auto kKind = ir::Library::Kind::Distribution;
  if (const ast::Definition *found = library.find(kKind, call.name, call.operands.size()))
    return *found;
  refuseIfUnsupported(call);
  Diagnostic diagnostic(problem::kUnknownDistribution, call.range, call.name);
  if (const auto close = closestSpelling(call.name, library.names(kKind)))
    diagnostic.hint(fmt::format("did you mean `{}`?", *close));
  diagnostic.raise();
}

std::vector<const ast::Definition *> candidatesFor(const ir::Library &library,
                                                   const ast::Expr &call) {
  const bool labelled =
      std::ranges::any_of(call.operands, [](const ast::Expr &e) { return !e.label.empty(); });
  const auto fits = [&](const ast::Definition *definition) {
    return definition->parameters.size() == call.operands.size() &&
           (labelled || !ir::hasClause(*definition, "named")) &&
           std::ranges::all_of(call.operands, [&](const ast::Expr &argument) {
             return argument.label.empty() ||
                    std::ranges::count(definition->parameters, argument.label, &ast::Expr::name) >
                        0;
           });
  };
  const ast::Definition &first = findDistribution(library, call);
  if (!labelled && !ir::hasClause(first, "when"))
    return {&first};
  std::vector<const ast::Definition *> all =
      library.findAll(ir::Library::Kind::Distribution, call.name);
  std::erase_if(all, std::not_fn(fits));
  return all.empty() ? std::vector{&first} : all;
}

Scope enterDistribution(Lowering &lowering, const ast::Expr &call, Scope &caller) {
  for (const ast::Definition *definition : candidatesFor(lowering.context.library, call)) {
    Scope scope = lowering.enter(*definition, call, caller);
    if (!std::ranges::all_of(ir::clauseArguments(*definition, "when"),
                             [&](const ast::Expr *condition) {
                               return resolveWhole(lowering.context.store, lowering.builder.domain,
                                                   lowering.lowerScalar(*condition, scope))
                                   .is(1);
                             }))
      continue;
    const std::vector<const ast::Expr *> meaning = ir::clauseArguments(*definition, "means");
    if (meaning.empty())
      return scope;
    if (scope.depth < 8)
      return enterDistribution(lowering, *meaning[0], scope);
  }
  Diagnostic(problem::kBadDefinition, caller.place(call), call.name,
             "does not fit the sizes of these arguments")
      .raise();
}

ir::Space spaceOf(const ast::Definition &distribution) {
  static const std::map<std::string, ir::Space> spaces{{"real", ir::Space::Real},
                                                       {"whole", ir::Space::Whole},
                                                       {"simplex", ir::Space::Simplex},
                                                       {"definite", ir::Space::Definite},
                                                       {"centred", ir::Space::Centred}};
  const std::vector<const ast::Expr *> given = ir::clauseArguments(distribution, "values");
  if (given.empty())
    return ir::Space::Real;
  if (given.size() > 1 || !spaces.contains(given[0]->name))
    Diagnostic(problem::kBadDefinition, given.back()->range, distribution.names[0],
               "must give one of real, whole, simplex, definite and centred as its `values`")
        .raise();
  return spaces.at(given[0]->name);
}

bool isObservableFunction(const ast::Definition &distribution) {
  return ir::findAssignment(distribution, "value") != nullptr;
}

Scope Distribution::at(const Tensor &x) const {
  Scope scope = parameters;
  scope.names[scope.definition->variate->name] = x;
  return scope;
}

std::vector<Expr> Distribution::extents() const {
  Scope scope = parameters;
  std::vector<Expr> shape;
  for (const ast::Expr &extent : scope.definition->variate->operands)
    if (const Expr size =
            lowering.builder.knownWhole(lowering.lowerScalar(extent, scope), scope.call);
        !size.is(1))
      shape.push_back(lowering.builder.remember(size));
  return shape;
}

Expr Distribution::allOf(std::string_view clause, Scope &scope) const {
  Expr all = 1.0;
  for (const ast::Expr *condition : ir::clauseArguments(*scope.definition, clause))
    all = both(all, reduceAll(lowering.builder, Op::Min, lowering.lower(*condition, scope)));
  return all;
}

Expr Distribution::logDensity(const Tensor &x) const {
  lowering.builder.checkShapes(x.extents, extents(), parameters.call);
  Scope scope = at(x);
  Expr total;
  for (const ast::Expr *term : ir::clauseArguments(*scope.definition, "logdensity"))
    total = total + reduceAll(lowering.builder, Op::Add, lowering.lower(*term, scope));
  Expr possible = allOf("support", scope);
  if (isCount() && x.rank() == 0)
    possible = both(possible, isWhole(x.scalar()));
  return select(allOf("require", scope), select(possible, total, -INFINITY), NAN);
}

Expr Distribution::tail(const Expr &x, const std::string &name, const std::string &other) const {
  Scope scope = at(isCount() ? floor(x) : x);
  if (const std::optional<Tensor> own = lowering.lookUp(name, scope))
    return own->scalar();
  if (const std::optional<Tensor> complement = lowering.lookUp(other, scope))
    return make(Op::Log1mExp, {complement->scalar()});
  Diagnostic(problem::kBadDefinition, scope.call, scope.definition->names[0],
             "has no cumulative distribution function, which this needs")
      .raise();
}

Expr Distribution::logMass(const std::optional<Expr> &lower,
                           const std::optional<Expr> &upper) const {
  if (!lower)
    return upper ? logCdf(*upper) : 0.0;
  // The greatest count that is left out.
  const Expr below = isCount() ? -floor(-*lower) - 1.0 : *lower;
  if (!upper)
    return logSurvival(below);
  return logMassBetween(logCdf(below), logSurvival(below), logCdf(*upper), logSurvival(*upper));
}

Expr Distribution::quantile(const Expr &p) const {
  Scope scope = parameters;
  scope.names["probability"] = p;
  if (const std::optional<Tensor> value = lowering.lookUp("quantile", scope))
    return value->scalar();
  // The allowance lets a count be the quantile of its own rounded probability.
  const Expr target = isCount() ? log(p) - select(less(p, 1.0), 1e-14, 0.0) : log(p);
  const Expr found = findBoundary(
      [&](const Expr &x) {
        const Expr reached = logCdf(x);
        return make(Op::Or, {less(reached, target), equal(reached, -INFINITY)});
      },
      isCount());
  return select(both(allOf("require", scope), both(atMost(0.0, p), atMost(p, 1.0))), found, NAN);
}

bool Distribution::hasCdf() const {
  return ir::findAssignment(*parameters.definition, "logcdf") ||
         ir::findAssignment(*parameters.definition, "logsurvival");
}

bool Distribution::canDraw() const {
  return ir::findAssignment(*parameters.definition, "draw") ||
         ir::findAssignment(*parameters.definition, "quantile") || hasCdf();
}

Expr Distribution::uniform() const {
  const runtime::Intrinsic &intrinsic = *runtime::findIntrinsic("random_uniform");
  return callIntrinsic(lowering.builder, intrinsic, {}, parameters.call).scalar();
}

std::optional<Tensor> Distribution::draw() const {
  Scope scope = parameters;
  if (std::optional<Tensor> own = lowering.lookUp("draw", scope))
    return own;
  if (!canDraw())
    return std::nullopt;
  return quantile(uniform());
}

Expr Distribution::drawBetween(const std::optional<Expr> &lower,
                               const std::optional<Expr> &upper) const {
  const Expr least = lower.value_or(-INFINITY);
  const Expr most = upper.value_or(INFINITY);
  Scope scope = parameters;
  scope.names["lower_bound"] = least;
  scope.names["upper_bound"] = most;
  const auto confined = [&](const Expr &x) {
    return select(less(x, least), least, select(less(most, x), most, x));
  };
  if (const std::optional<Tensor> own = lowering.lookUp("truncated_draw", scope))
    return confined(own->scalar());
  // Masses are compared as logs, which keep their precision however far out the bounds lie.
  const Expr total = logMass(lower, upper);
  const Expr share = log(uniform()) + total;
  const Expr found = findBoundary(
      [&](const Expr &x) {
        const Expr early =
            upper ? make(Op::Not, {atMost(share, logMass(lower, x))}) : less(share, logSurvival(x));
        return select(less(x, least), 1.0, both(less(x, most), early));
      },
      isCount());
  return select(less(-INFINITY, total), confined(found), NAN);
}

} // namespace lacewing::bind
