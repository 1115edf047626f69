#include "compiler/analysis/LatentField.h"

#include "compiler/analysis/Shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <variant>

namespace lacewing {
namespace {

using namespace ir;

/// Replaces each largest affine part of an expression by a placeholder, less any scaling and
/// offset, so that `y * eta` and `exp(eta)` share one.
class PredictorFinder {
public:
  PredictorFinder(const Dependence &dependence, const UnknownSet &field)
      : shape([&](const Expr &node) {
          return node.is(Op::Load) && overlap(dependence.sources(node).direct, field);
        }) {}

  Shape shape;
  std::vector<FieldTerm::Predictor> predictors;
  Rewriter formOf{[this](const Expr &node, Rewriter &) { return replace(node); }};

private:
  std::optional<Expr> replace(const Expr &node) {
    if (shape.degree(node) == 0)
      return node;
    const auto involved =
        std::ranges::count_if(node->operands, [&](const Expr &e) { return shape.degree(e) > 0; });
    if (shape.degree(node) > 1 || involved == 1)
      return std::nullopt;
    Terms entries = collect(node);
    std::erase_if(entries, [](const Term &entry) { return entry.statistic.is(1); });
    predictors.push_back({node, std::move(entries)});
    return FieldTerm::placeholder(predictors.size() - 1);
  }

  TermCollector collect{[this](const Expr &e) { return shape.degree(e) > 0; },
                        TermCollector::Products::Expand};
};

/// What hides the field from the analysis of an expression, if anything does.
std::optional<std::string_view> findHiddenUse(const Dependence &dependence, const Expr &value,
                                              const UnknownSet &field) {
  for (const Expr &access : loadsOf({value})) {
    if (overlap(dependence.sources(access).indirect, field))
      return "reads it through a value that is kept in memory";
    if (access->candidates && dependence.involves({access}, field))
      return "uses it with a stochastic index";
  }
  return std::nullopt;
}

/// Sets `curved` and `concave`, unless it returns an obstacle.
std::optional<std::string_view> findCurved(FieldTerm &term, FieldKind kind) {
  Shape shape(FieldTerm::isPlaceholder);
  TermCollector collect([&](const Expr &e) { return shape.degree(e) > 0; },
                        TermCollector::Products::Keep);
  const auto readsOnlyCurved = [&](const Expr &part) {
    for (int k = 0; k < std::ssize(term.predictors); ++k)
      if (Contains(FieldTerm::placeholder(k))(part) &&
          std::exchange(term.curved, k).value_or(k) != k)
        return false;
    return true;
  };
  for (const auto &[coefficient, statistic] : collect(term.form)) {
    if (shape.degree(statistic) > 1 && !readsOnlyCurved(statistic))
      return "does not read it through one linear predictor";
    term.concave &= shape.isConcave(coefficient * statistic);
    if (!term.concave && kind != FieldKind::Smooth)
      return "is not known to be log-concave in it";
  }
  if (!readsOnlyCurved(term.domain))
    return "puts a condition on it";
  return std::nullopt;
}

bool mayJoin(const Dependence &dependence, int index, FieldKind kind) {
  const Unknown &unknown = dependence.program.unknowns[index];
  const bool centred = kind != FieldKind::Gaussian && unknown.space == Space::Centred;
  return (centred || dependence.program.isUnbounded(unknown)) && !dependence.isUndirected(index);
}

} // namespace

std::variant<FieldTerm, std::string_view> findFieldTerm(const Dependence &dependence, int density,
                                                        const UnknownSet &field, FieldKind kind) {
  const Density &plate = dependence.program.densities[density];
  const bool conditional = dependence.involves({plate.domain}, field);
  if (dependence.involves({plate.support}, field) || (conditional && kind == FieldKind::Gaussian))
    return "puts a condition on it";
  for (const Expr &part : {plate.value, plate.domain})
    if (const auto obstacle = findHiddenUse(dependence, part, field))
      return *obstacle;
  PredictorFinder finder(dependence, field);
  const bool quadratic = finder.shape.degree(plate.value) <= 2;
  if (!quadratic && kind == FieldKind::Gaussian)
    return "is not quadratic in it";
  if (quadratic && conditional)
    return "puts a condition on it";
  FieldTerm term{density, {}, finder.formOf(plate.value)};
  term.domain = conditional ? finder.formOf(plate.domain) : 1.0;
  term.predictors = std::move(finder.predictors);
  if (const auto obstacle = quadratic ? std::nullopt : findCurved(term, kind))
    return *obstacle;
  return term;
}

std::optional<FieldTerm> findLinearForm(const Dependence &dependence, const Expr &value,
                                        const UnknownSet &field) {
  if (findHiddenUse(dependence, value, field))
    return std::nullopt;
  PredictorFinder finder(dependence, field);
  FieldTerm term{-1, {}, finder.formOf(value)};
  if (finder.predictors.size() > 1)
    return std::nullopt;
  term.predictors = std::move(finder.predictors);
  term.predictors.resize(1);
  return term;
}

LatentField findField(const Dependence &dependence, const UnknownSet &candidates, FieldKind kind) {
  const Program &program = dependence.program;
  std::vector<int> order(candidates.begin(), candidates.end());
  std::ranges::stable_sort(order, std::greater(),
                           [&](int unknown) { return program.unknowns[unknown].members.size(); });
  LatentField field;
  std::map<int, FieldTerm> terms;
  for (const int unknown : order) {
    if (!mayJoin(dependence, unknown, kind)) {
      field.excluded[unknown] = {"its values are restricted"};
      continue;
    }
    field.unknowns.insert(unknown);
    std::map<int, FieldTerm> changed;
    for (const int density : dependence.densitiesOf({unknown})) {
      auto result = findFieldTerm(dependence, density, field.unknowns, kind);
      if (const auto *obstacle = std::get_if<std::string_view>(&result)) {
        field.excluded[unknown] = {
            fmt::format("{} {}", dependence.describe(program.densities[density]), *obstacle)};
        field.unknowns.erase(unknown);
        changed.clear();
        break;
      }
      changed[density] = std::get<FieldTerm>(std::move(result));
    }
    for (auto &[density, term] : changed)
      terms[density] = std::move(term);
  }
  for (auto &[density, term] : terms)
    field.terms.push_back(std::move(term));
  return field;
}

} // namespace lacewing
