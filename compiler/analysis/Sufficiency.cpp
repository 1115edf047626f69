#include "compiler/analysis/Sufficiency.h"

#include "compiler/analysis/Terms.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

bool isUnknown(const Expr &expr) { return !expr.isData(); }

/// A binary probit outcome needs only one of log phi(x) and log phi(-x).
void joinProbitOutcomes(Terms &terms) {
  for (Term &term : terms) {
    if (!term.statistic.is(Op::LogNormalCdf))
      continue;
    const Expr x = term.statistic[0];
    const auto twin = std::ranges::find(terms, make(Op::LogNormalCdf, {-x}), &Term::statistic);
    if (twin == terms.end() || twin->coefficient.is(0) || term.coefficient.is(0) ||
        !(term.coefficient * twin->coefficient).is(0))
      continue;
    term = {term.coefficient + twin->coefficient,
            make(Op::LogNormalCdf, {select(term.coefficient, 1.0, -1.0) * x})};
    twin->coefficient = 0.0;
  }
}

Terms collectDensity(const Expr &value) {
  // softplus(-x) = softplus(x) - x, so both outcomes of a logit model share one logarithm.
  const std::vector<Expr> softpluses = nodesOf({value}, Op::Softplus);
  ExprMap<Expr> reflections;
  for (const Expr &node : softpluses)
    if (node[0].is(Op::Neg) && node[0]->range.finite)
      if (const Expr twin = make(Op::Softplus, {node[0][0]}); std::ranges::count(softpluses, twin))
        reflections.emplace(node, twin - node[0][0]);
  const Expr shared = substitution(std::move(reflections))(value);

  // A predictor that must be computed anyway is cheaper whole than multiplied out.
  ExprMap<bool> predictors;
  for (const Expr &node : nodesOf({shared}))
    if (node.is(Op::Exp) || node.is(Op::Softplus))
      predictors.emplace(node[0], true);
  Terms terms = TermCollector(isUnknown, TermCollector::Products::Keep,
                              [&](const Expr &node) { return predictors.contains(node); })(shared);
  joinProbitOutcomes(terms);
  std::erase_if(terms, [](const Term &t) { return t.coefficient.is(0); });
  return terms;
}

double totalOf(const Expr &data, std::int64_t count) {
  double total = 0;
  for (std::int64_t k = 0; k < count; ++k)
    total += data.at(k);
  return total;
}

std::vector<Expr> statisticsOf(const Terms &terms) {
  std::vector<Expr> statistics;
  std::ranges::transform(terms, std::back_inserter(statistics), &Term::statistic);
  return statistics;
}

/// The plate over `instances` of `plate`, with no value yet.
Density emptiedTo(Density plate, std::span<const std::int32_t> instances) {
  plate.reducedFrom = plate.count;
  plate.value = 0.0;
  return plate.restrictedTo(instances);
}

/// Adds `row` to the upper triangular `factor` by Givens rotations.
void absorbRow(std::span<double> factor, std::span<double> row) {
  const std::size_t size = row.size();
  for (std::size_t j = 0; j < size; ++j) {
    if (row[j] == 0)
      continue;
    double *pivot = &factor[j * size];
    const double length = std::sqrt(pivot[j] * pivot[j] + row[j] * row[j]);
    const double c = pivot[j] / length;
    const double s = row[j] / length;
    for (std::size_t k = j; k < size; ++k)
      std::tie(pivot[k], row[k]) = std::pair(c * pivot[k] + s * row[k], c * row[k] - s * pivot[k]);
  }
}

/// Reduces a term -w * scale * (sum of c_j u_j)^2, with w >= 0 and each c_j known.
std::optional<Density> reduceSquare(const Density &plate, const Term &term) {
  const bool scaled = term.statistic.is(Op::Mul);
  const std::size_t side = scaled && !term.statistic[0].is(Op::Square) ? 1 : 0;
  const Expr squared = scaled ? term.statistic[side] : term.statistic;
  const Expr scale = scaled ? term.statistic[1 - side] : 1.0;
  if (!squared.is(Op::Square) || term.coefficient->range.upper > 0 ||
      !term.coefficient->range.finite)
    return std::nullopt;
  Terms form = TermCollector(isUnknown, TermCollector::Products::Keep)(squared[0]);
  std::ranges::stable_partition(form, [](const Term &t) { return !t.statistic.is(1); });
  std::vector<Expr> varying = statisticsOf(form);
  varying.push_back(scale);
  const std::size_t size = form.size();
  const std::optional<Grouping> groups =
      groupBy(nodesOf(varying, Op::Column), plate.count, plate.count / std::int64_t(2 * size + 1));
  if (!groups ||
      !std::ranges::all_of(form, [](const Term &t) { return t.coefficient->range.finite; }))
    return std::nullopt;

  std::vector<double> factors(groups->firsts.size() * size * size);
  std::vector<double> row(size);
  for (std::int64_t k = 0; k < plate.count; ++k) {
    const double weight = std::sqrt(-term.coefficient.at(k));
    std::ranges::transform(form, row.begin(),
                           [&](const Term &t) { return weight * t.coefficient.at(k); });
    absorbRow(std::span(factors).subspan(groups->groupOf[k] * size * size, size * size), row);
  }
  std::vector<std::int32_t> instances;
  for (const std::int32_t first : groups->firsts)
    instances.insert(instances.end(), size, first);
  Density reduced = emptiedTo({plate.origin, plate.count, plate.node}, instances);
  Rewriter gather = gathering(instances);
  for (std::size_t j = 0; j < size; ++j)
    form[j] = {tabulate(reduced.count, [&](std::int64_t k) { return factors[k * size + j]; }),
               gather(form[j].statistic)};
  reduced.value = -(gather(scale) * square(sumOf(form)));
  reduced.evidence = plate.evidence;
  return reduced;
}

/// A slow term that many instances share, such as the normaliser of a group, gets a short plate.
std::optional<Density> reduceSlowTerm(const Program &program, const Density &plate,
                                      const Term &term) {
  // These two are told apart by the node of each instance.
  if ((!program.origins.empty() && program.origins[plate.origin].undirected) ||
      program.mayBeCensored(plate))
    return std::nullopt;
  const bool slow = std::ranges::any_of(nodesOf({term.statistic}), [](const Expr &node) {
    return !node->uniform && isSlow(node->op);
  });
  Terms terms{term};
  const auto firsts = slow ? mergeAlike(terms, {}, plate.count) : std::nullopt;
  if (!firsts)
    return std::nullopt;
  Density reduced = emptiedTo({plate.origin, plate.count, plate.node}, *firsts);
  reduced.value = sumOf(terms);
  reduced.evidence = plate.evidence;
  return reduced;
}

Density mergeInstances(Density plate, Terms terms) {
  if (const auto firsts = mergeAlike(terms, {plate.domain, plate.support}, plate.count))
    plate = emptiedTo(plate, *firsts);
  plate.value = sumOf(terms);
  // A coefficient that is zero in the data creates no dependence.
  const std::vector<std::int32_t> active = instancesWhere(plate.count, [&](std::int32_t k) {
    return std::ranges::any_of(terms,
                               [&](const Term &term) { return term.coefficient.at(k) != 0; });
  });
  const bool sparse = !active.empty() && 4 * std::ssize(active) < 3 * plate.count;
  return sparse && plate.domain.is(1) && plate.support.is(1) ? plate.restrictedTo(active) : plate;
}

} // namespace

void reduceToSufficientStatistics(Program &program) {
  std::vector<Density> reduced;
  for (const Density &plate : program.densities) {
    if (program.observations && plate.evidence)
      program.observations->push_back(plate);
    Terms rest;
    for (const Term &term : collectDensity(plate.value)) {
      // A density that may yet be replaced by a tail takes its constant with it.
      if (term.statistic.is(1) && term.coefficient->range.finite && !program.mayBeCensored(plate))
        program.logConstant += totalOf(term.coefficient, plate.count);
      else if (std::optional<Density> squares = reduceSquare(plate, term))
        reduced.push_back(std::move(*squares));
      else if (std::optional<Density> shared = reduceSlowTerm(program, plate, term))
        reduced.push_back(std::move(*shared));
      else
        rest.push_back(term);
    }
    if (!rest.empty() || !plate.domain.is(1) || !plate.support.is(1))
      reduced.push_back(mergeInstances(plate, std::move(rest)));
  }
  program.densities = std::move(reduced);
}

} // namespace lacewing
