#include "compiler/bind/DistributionFunctions.h"

#include "compiler/bind/Distribution.h"
#include "compiler/bind/Problems.h"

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
    const Distribution distribution(lowering, enterDistribution(lowering, law, scope));
    const Tensor first = quantity <= Deviance ? lowering.lower(call.operands[0], scope)
                                              : lowering.lowerScalar(call.operands[0], scope);
    return evaluate(quantity, distribution, first, flags);
  }
  return std::nullopt;
}

} // namespace lacewing::bind
