#include "compiler/bind/Distribution.h"

#include "compiler/bind/Problems.h"
#include "compiler/bind/Temporaries.h"

#include <algorithm>

namespace lacewing::bind {

using ir::Op;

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

Scope enterDistribution(Lowering &lowering, const ast::Expr &call, Scope &caller) {
  const ir::Library &library = lowering.context.library;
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
  std::vector<const ast::Definition *> candidates{&findDistribution(library, call)};
  if (labelled || ir::hasClause(*candidates[0], "when")) {
    std::vector<const ast::Definition *> all =
        library.findAll(ir::Library::Kind::Distribution, call.name);
    std::erase_if(all, std::not_fn(fits));
    candidates = all.empty() ? candidates : all;
  }
  for (const ast::Definition *definition : candidates) {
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
  if (spaceOf(*scope.definition) == ir::Space::Whole && x.rank() == 0)
    possible = both(possible, isWhole(x.scalar()));
  return select(allOf("require", scope), select(possible, total, -INFINITY), NAN);
}

Expr Distribution::tail(const Expr &x, const std::string &name, const std::string &other) const {
  Scope scope = at(spaceOf(*parameters.definition) == ir::Space::Whole ? floor(x) : x);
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
  const Expr below =
      spaceOf(*parameters.definition) == ir::Space::Whole ? -floor(-*lower) - 1.0 : *lower;
  if (!upper)
    return logSurvival(below);
  return logMassBetween(logCdf(below), logSurvival(below), logCdf(*upper), logSurvival(*upper));
}

Expr Distribution::quantile(const Expr &p) const {
  Scope scope = parameters;
  scope.names["probability"] = p;
  if (const std::optional<Tensor> value = lowering.lookUp("quantile", scope))
    return value->scalar();
  Diagnostic(problem::kBadDefinition, scope.call, scope.definition->names[0],
             "has no quantile function")
      .raise();
}

bool Distribution::canDraw() const {
  return ir::findAssignment(*parameters.definition, "draw") ||
         ir::findAssignment(*parameters.definition, "quantile");
}

std::optional<Tensor> Distribution::draw() const {
  Scope scope = parameters;
  if (std::optional<Tensor> own = lowering.lookUp("draw", scope))
    return own;
  if (!canDraw())
    return std::nullopt;
  const runtime::Intrinsic &uniform = *runtime::findIntrinsic("random_uniform");
  return quantile(callIntrinsic(lowering.builder, uniform, {}, scope.call).scalar());
}

std::optional<Tensor> lowerDistributionFunction(Lowering &lowering, const ast::Expr &call,
                                                Scope &scope) {
  enum class Quantity { LogDensity, Density, Deviance, Cdf, Survival, Hazard, Quantile };
  using enum Quantity;
  static const std::vector<std::pair<std::string_view, Quantity>> prefixes{
      {"logdensity.", LogDensity},
      {"pdf.", Density},
      {"dev.", Deviance},
      {"cdf.", Cdf},
      {"rel.", Survival},
      {"haz.", Hazard},
      {"d", Density},
      {"p", Cdf},
      {"q", Quantile}};
  for (const auto &[prefix, quantity] : prefixes) {
    if (!call.name.starts_with(prefix) || call.operands.empty())
      continue;
    ast::Expr law = call;
    law.operands.erase(law.operands.begin());
    const auto isDistribution = [&](std::string name) {
      law.name = std::move(name);
      return lowering.context.library.find(ir::Library::Kind::Distribution, law.name,
                                           law.operands.size()) != nullptr;
    };
    const std::string stem = call.name.substr(prefix.size());
    if (!isDistribution("d" + stem) && (prefix.size() == 1 || !isDistribution(stem)))
      continue;
    if (lowering.context.dialect == Dialect::Nimble && !scope.definition && prefix.size() == 1)
      Diagnostic(problem::kUnsupported, call.range,
                 fmt::format("`{}` with the parameters of R, as NIMBLE has it,", call.name))
          .raise();
    const Distribution distribution(lowering, enterDistribution(lowering, law, scope));
    const auto x = [&] { return lowering.lowerScalar(call.operands[0], scope); };
    const auto logDensity = [&] {
      return distribution.logDensity(lowering.lower(call.operands[0], scope));
    };
    switch (quantity) {
    case LogDensity:
      return logDensity();
    case Density:
      return exp(logDensity());
    case Deviance:
      return -2.0 * logDensity();
    case Cdf:
      return exp(distribution.logCdf(x()));
    case Survival:
      return exp(distribution.logSurvival(x()));
    case Hazard:
      return exp(logDensity() - distribution.logSurvival(x()));
    case Quantile:
      return distribution.quantile(x());
    }
  }
  return std::nullopt;
}

} // namespace lacewing::bind
