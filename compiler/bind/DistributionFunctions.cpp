#include "compiler/bind/DistributionFunctions.h"

#include "compiler/bind/Distribution.h"
#include "compiler/bind/Problems.h"
#include "compiler/bind/Temporaries.h"

#include <algorithm>

namespace lacewing::bind {
namespace {

enum class Quantity { LogDensity, Density, Deviance, Cdf, Survival, Hazard, Quantile };

constexpr auto kDistribution = ir::Library::Kind::Distribution;

/// R's `log` or `log.p`, and `lower.tail`.
struct Flags {
  Expr logarithm = 0.0;
  Expr lowerTail = 1.0;
};

/// Turns `law` into the distribution that NIMBLE means by it, less the flags after its parameters.
Flags takeRParameters(Lowering &lowering, const ast::Expr &call, ast::Expr &law, bool density,
                      Scope &scope) {
  const ir::Library &library = lowering.context.library;
  if (library.find(kDistribution, "dR." + law.name.substr(1), 0))
    law.name.insert(1, "R.");
  else if (ir::Library::isStandard(findDistribution(library, law)))
    Diagnostic(problem::kUnsupported, call.range, fmt::format("in a NIMBLE model, `{}`", call.name))
        .hint(fmt::format("`pdf.{0}` and `cdf.{0}` take the parameters of `~ d{0}`",
                          law.name.substr(1)))
        .raise();
  std::size_t parameters = 0;
  for (const ast::Definition *definition : library.findAll(kDistribution, law.name))
    parameters = std::max(parameters, definition->parameters.size());
  Flags flags;
  using Slot = std::pair<std::string_view, Expr *>;
  std::vector<Slot> slots =
      density ? std::vector<Slot>{{"log", &flags.logarithm}}
              : std::vector<Slot>{{"lower.tail", &flags.lowerTail}, {"log.p", &flags.logarithm}};
  const auto take = [&](auto argument, auto slot) {
    *slot->second = lowering.lowerScalar(*argument, scope);
    slots.erase(slot);
    return law.operands.erase(argument);
  };
  for (auto argument = law.operands.begin(); argument != law.operands.end();) {
    const auto slot = std::ranges::find(slots, argument->label, &Slot::first);
    argument = slot == slots.end() ? argument + 1 : take(argument, slot);
  }
  while (law.operands.size() > parameters && !slots.empty() &&
         law.operands[parameters].label.empty())
    take(law.operands.begin() + std::ptrdiff_t(parameters), slots.begin());
  return flags;
}

Expr evaluate(Quantity quantity, const Distribution &distribution, const Tensor &first,
              const Flags &flags) {
  using enum Quantity;
  const auto fromLog = [&](const Expr &value) {
    return select(flags.logarithm, value, exp(value));
  };
  switch (quantity) {
  case LogDensity:
    return distribution.logDensity(first);
  case Density:
    return fromLog(distribution.logDensity(first));
  case Deviance:
    return -2.0 * distribution.logDensity(first);
  case Cdf:
    return fromLog(flags.lowerTail.is(1)
                       ? distribution.logCdf(first.scalar())
                       : select(flags.lowerTail, distribution.logCdf(first.scalar()),
                                distribution.logSurvival(first.scalar())));
  case Survival:
    return exp(distribution.logSurvival(first.scalar()));
  case Hazard:
    return exp(distribution.logDensity(first) - distribution.logSurvival(first.scalar()));
  case Quantile:
    break;
  }
  const Expr p = select(flags.logarithm, exp(first.scalar()), first.scalar());
  return distribution.quantile(select(flags.lowerTail, p, 1.0 - p));
}

Expr evaluateCall(Lowering &lowering, Quantity quantity, const ast::Expr &law,
                  const ast::Expr &first, const Flags &flags, Scope &scope) {
  const Distribution distribution(lowering, enterDistribution(lowering, law, scope));
  return evaluate(quantity, distribution,
                  quantity <= Quantity::Deviance ? lowering.lower(first, scope)
                                                 : lowering.lowerScalar(first, scope),
                  flags);
}

/// The same, element by element where a distribution of scalars is given arrays.
Tensor mapCall(Lowering &lowering, Quantity quantity, ast::Expr law, ast::Expr first,
               const Flags &flags, Scope &caller) {
  const ast::Definition &definition = *candidatesFor(lowering.context.library, law)[0];
  const auto isScalar = [](const ast::Expr &e) { return e.kind == ast::Expr::Kind::Name; };
  if (!isScalar(*definition.variate))
    return evaluateCall(lowering, quantity, law, first, flags, caller);
  std::vector<ast::Expr *> mapped{&first};
  if (std::ranges::all_of(definition.parameters, isScalar))
    for (ast::Expr &argument : law.operands)
      mapped.push_back(&argument);
  // Each argument is lowered once, and then goes by a name that no model can have.
  Scope scope = caller;
  std::vector<Tensor> values;
  for (ast::Expr *argument : mapped) {
    const std::string name = fmt::format("#{}", values.size());
    scope.names[name] = values.emplace_back(lowering.lower(*argument, caller));
    *argument = {.kind = ast::Expr::Kind::Name,
                 .name = name,
                 .range = argument->range,
                 .label = argument->label};
  }
  const std::vector<Expr> extents = lowering.checkCommonShape(values, caller.place(law));
  if (extents.empty())
    return evaluateCall(lowering, quantity, law, first, flags, scope);
  return computeEach(lowering.builder, extents, [&](PlateBuilder &each, Tensor::Position position) {
    Lowering inner{lowering.context, each};
    for (std::size_t k = 0; k < values.size(); ++k)
      scope.names[mapped[k]->name] = values[k].broadcast(position);
    const Expr element = evaluateCall(inner, quantity, law, first, flags, scope);
    each.domain = inner.builder.domain;
    return element;
  });
}

} // namespace

std::optional<Tensor> lowerDistributionFunction(Lowering &lowering, const ast::Expr &call,
                                                Scope &scope) {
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
    const auto exists = [&](const std::string &name) {
      return lowering.context.library.find(kDistribution, name, law.operands.size()) != nullptr;
    };
    const std::string stem = call.name.substr(prefix.size());
    const bool asInR = prefix.size() == 1 && lowering.speaksR(scope);
    if (exists("d" + stem) || (asInR && exists("dR." + stem)))
      law.name = "d" + stem;
    else if (prefix.size() > 1 && exists(stem))
      law.name = stem;
    else
      continue;
    const Flags flags =
        asInR ? takeRParameters(lowering, call, law, quantity == Density, scope) : Flags{};
    return mapCall(lowering, quantity, law, call.operands[0], flags, scope);
  }
  return std::nullopt;
}

} // namespace lacewing::bind
