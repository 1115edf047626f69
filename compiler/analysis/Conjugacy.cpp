#include "compiler/analysis/Conjugacy.h"

#include "compiler/analysis/Terms.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;
using runtime::Family;

enum class Statistic { Value, Square, Log, LogComplement, LogDet };

struct Rule {
  Family family;
  Space space;
  /// The variable's bounds must lie within these.
  double lower;
  double upper;
  std::array<Statistic, 2> statistics;
};

/// The first rule that covers all of a variable's statistics is taken.
constexpr std::array kRules = std::to_array<Rule>({
    {Family::Beta, Space::Real, 0, 1, {Statistic::Log, Statistic::LogComplement}},
    {Family::Gamma, Space::Real, 0, INFINITY, {Statistic::Log, Statistic::Value}},
    {Family::Normal, Space::Real, -INFINITY, INFINITY, {Statistic::Value, Statistic::Square}},
    {Family::Dirichlet, Space::Simplex, 0, 1, {Statistic::Log, Statistic::Log}},
    {Family::Wishart, Space::Definite, -INFINITY, INFINITY, {Statistic::Value, Statistic::LogDet}},
});

std::optional<Statistic> classify(const Expr &statistic, const Expr &x) {
  if (statistic == x)
    return Statistic::Value;
  if (statistic == square(x))
    return Statistic::Square;
  if (statistic == log(x))
    return Statistic::Log;
  if (statistic == log(1.0 - x) || statistic == make(Op::Log1p, {-x}))
    return Statistic::LogComplement;
  return std::nullopt;
}

bool mayAlias(const Expr &a, const Expr &b, std::int64_t count) {
  bool same = false;
  for (std::int64_t k = 0; k < count && !same; ++k)
    forEachCell(a, k, [&](Cell x) { forEachCell(b, k, [&](Cell y) { same |= x == y; }); });
  return same;
}

class Matcher {
public:
  Matcher(const Dependence &graph, int target)
      : dependence(graph), program(graph.program), index(target),
        unknown(program.unknowns[target]) {}

  std::variant<ConjugateUpdate, Declined> run() {
    if (unknown.space == Space::Whole)
      return Declined{"it is discrete"};
    if (dependence.isUndirected(index))
      return Declined{"it and its parents define each other"};
    Range range = Range::none();
    for (const Cell cell : unknown.members.cells)
      range = range.hull({program.bounds.lower[cell], program.bounds.upper[cell]});
    std::ranges::copy_if(kRules, std::back_inserter(rules), [&](const Rule &rule) {
      return rule.space == unknown.space && range.lower >= rule.lower && range.upper <= rule.upper;
    });
    if (rules.empty())
      return Declined{"its elements must add up to zero"};
    for (const int density : dependence.densitiesOf({index}))
      if (const std::optional<std::string_view> obstacle = addDensity(density))
        return Declined{
            fmt::format("{} {}", dependence.describe(program.densities[density]), *obstacle)};

    ConjugateUpdate update{rules[0].family, {}, independent};
    for (const auto &[density, statistic, place, coefficient] : found)
      update.coefficients[density].push_back(
          {Effect::Kind::Add, place, coefficient, statistic == rules[0].statistics[0] ? 0 : 1});
    return update;
  }

private:
  struct Contribution {
    int density;
    Statistic statistic;
    Expr place;
    Expr coefficient;
  };

  /// If `access` reads the log determinants of members, a Load of the first cell of each.
  [[nodiscard]] std::optional<Expr> determinantOf(const Expr &access, std::int64_t count) const {
    if (unknown.space != Space::Definite || access->candidates)
      return std::nullopt;
    std::map<Cell, std::span<const Cell>> members;
    for (std::size_t member = 0; member < unknown.members.size(); ++member)
      members[unknown.members[member][0]] = unknown.members[member];
    std::vector<double> firsts;
    for (std::int64_t k = 0; k < count; ++k) {
      const Instance writer = dependence.writers[access[0].wholeAt(k)];
      const runtime::Block *block =
          writer.plate < 0 ? nullptr : dependence.stored[writer.plate].block.get();
      if (!block || block->intrinsic->name != "logdet")
        return std::nullopt;
      const std::span<const Cell> matrix = block->operands[0][writer.index];
      if (!std::ranges::equal(matrix, members[matrix[0]]))
        return std::nullopt;
      firsts.push_back(matrix[0]);
    }
    return load(column(firsts));
  }

  std::optional<std::string_view> addDensity(int density) {
    const Density &plate = program.densities[density];
    if (dependence.involves({plate.domain, plate.support}, {index}))
      return "puts a condition on it that is not a fixed bound";
    std::vector<Expr> seen;
    for (const Expr &access : loadsOf({plate.value})) {
      const auto &[direct, indirect] = dependence.sources(access);
      const std::optional<Expr> matrix =
          indirect.contains(index) ? determinantOf(access, plate.count) : std::nullopt;
      if (indirect.contains(index) && !matrix)
        return "reads it through a value that is kept in memory";
      if (!matrix && !direct.contains(index))
        continue;
      if (std::ranges::any_of(
              seen, [&](const Expr &other) { return mayAlias(access, other, plate.count); }))
        return "may read one element of it in two ways";
      seen.push_back(access);
      if (const auto obstacle = addOccurrence(density, access, matrix))
        return obstacle;
    }
    return std::nullopt;
  }

  std::optional<std::string_view> addOccurrence(int density, const Expr &x,
                                                const std::optional<Expr> &matrix) {
    constexpr std::string_view kWrongForm = "depends on it in a form that fits no conjugate family";
    TermCollector collect{Contains(x), TermCollector::Products::Expand};
    for (const auto &[coefficient, term] : collect(program.densities[density].value)) {
      if (term.is(1))
        continue;
      std::optional<Statistic> statistic = classify(term, x);
      if (matrix)
        statistic = statistic == Statistic::Value ? std::optional(Statistic::LogDet) : std::nullopt;
      std::erase_if(rules, [&](const Rule &rule) {
        return std::ranges::count(rule.statistics, statistic) == 0;
      });
      const bool coupled = dependence.involves({coefficient}, {index});
      // The elements of a simplex or a matrix are drawn together, so none may be a coefficient.
      if (rules.empty() || (coupled && unknown.space != Space::Real))
        return kWrongForm;
      independent &= !coupled;
      found.push_back({density, *statistic, matrix.value_or(x), coefficient});
    }
    return std::nullopt;
  }

  const Dependence &dependence;
  const Program &program;
  int index;
  const Unknown &unknown;
  std::vector<Rule> rules;
  std::vector<Contribution> found;
  bool independent = true;
};

} // namespace

std::variant<ConjugateUpdate, Declined> findConjugacy(const Dependence &dependence, int unknown) {
  return Matcher(dependence, unknown).run();
}

} // namespace lacewing
