#include "compiler/bind/Bounds.h"

#include "compiler/bind/Problems.h"
#include "compiler/ir/Schedule.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;

class BoundFinder {
public:
  explicit BoundFinder(Program &bound)
      : program(bound), bounds(bound.bounds), spaces(bound.cellSpaces()) {
    bounds.lower.resize(program.cellCount(), -INFINITY);
    bounds.upper.resize(program.cellCount(), INFINITY);
    for (Cell cell = 0; cell < program.cellCount(); ++cell)
      if (spaces[cell] == Space::Simplex && bounds.upper[cell] > 1)
        std::tie(bounds.lower[cell], bounds.upper[cell]) = std::pair(DBL_MIN, 1);
  }

  /// What is left of `condition`.
  Expr absorb(const Density &density, const Expr &condition) {
    Expr rest = 1.0;
    for (const Expr &part : conjuncts(condition))
      if (!absorbComparison(density, part))
        rest = both(rest, part);
    return rest;
  }

  [[nodiscard]] Range rangeOfLeaf(Cell cell) const {
    if (program.roles[cell] == Role::Data)
      return Range::of(program.values[cell]);
    if (program.roles[cell] == Role::Parameter)
      return {bounds.lower[cell], bounds.upper[cell], spaces[cell] == Space::Whole, true};
    // A stochastic index that reaches an undefined element reads NaN, which ranges ignore.
    return program.roles[cell] == Role::Undefined ? Range{INFINITY, -INFINITY, true, false}
                                                  : Range{};
  }

private:
  bool absorbComparison(const Density &density, const Expr &part) {
    if (!part.is(Op::Less) && !part.is(Op::LessEqual))
      return false;
    // As `step(a - b)` writes b <= a.
    if (part[0].is(0) && part[1].is(Op::Sub))
      return absorbComparison(density, make(part->op, {part[1][1], part[1][0]}));
    const bool isLower = part[0].isData();
    const Expr &access = part[isLower ? 1 : 0];
    const Expr &limit = part[isLower ? 0 : 1];
    if (!limit.isData() || !access.is(Op::Load) || access->candidates)
      return false;
    const std::int64_t count = access->uniform && limit->uniform ? 1 : density.count;
    for (std::int64_t k = 0; k < count; ++k)
      if (!canBound(access[0].wholeAt(k), limit.at(k), isLower))
        return false;
    for (std::int64_t k = 0; k < count; ++k) {
      const Cell cell = access[0].wholeAt(k);
      tighten(cell, limit.at(k), isLower, part.is(Op::Less));
      if (bounds.lower[cell] > bounds.upper[cell])
        Diagnostic(problem::kNoValue, program.origins[density.origin].range, program.cellName(cell),
                   readable(bounds.lower[cell]), readable(bounds.upper[cell]))
            .raise();
    }
    return true;
  }

  static std::string readable(double bound) {
    return fmt::format("{:.12g}", std::abs(bound) == DBL_MIN ? 0 : bound);
  }

  /// An element of a simplex or a centred vector takes only the bounds that it has anyway, or is
  /// held at zero.
  [[nodiscard]] bool canBound(Cell cell, double limit, bool isLower) const {
    if (program.roles[cell] != Role::Parameter || spaces[cell] == Space::Definite ||
        std::isnan(limit))
      return false;
    if (spaces[cell] == Space::Centred)
      return !isLower && (limit == 0 || limit == INFINITY);
    return spaces[cell] != Space::Simplex || (isLower ? limit <= 0 : limit == 0 || limit >= 1);
  }

  void tighten(Cell cell, double limit, bool isLower, bool strict) {
    if (spaces[cell] == Space::Simplex || spaces[cell] == Space::Centred) {
      if (!isLower && limit == 0)
        bounds.lower[cell] = bounds.upper[cell] = 0;
      return;
    }
    // An upper bound is a lower bound on the negated value.
    double least = isLower ? limit : -limit;
    if (spaces[cell] == Space::Whole)
      least = strict ? std::floor(least) + 1 : std::ceil(least);
    else if (std::isfinite(least)) // a single point has no probability, so the end may be open
      least = least == 0 ? DBL_MIN : std::nextafter(least, INFINITY);
    if (isLower)
      bounds.lower[cell] = std::max(bounds.lower[cell], least);
    else
      bounds.upper[cell] = std::min(bounds.upper[cell], -least);
  }

  const Program &program;
  runtime::CellBounds &bounds;
  std::vector<Space> spaces;
};

} // namespace

void absorbBounds(Program &program) {
  BoundFinder finder(program);
  for (Density &density : program.densities) {
    // A one that is observed with the probability `step(...)` imposes that inequality.
    if (density.value.is(Op::Log) && density.value[0].is(Op::LessEqual) &&
        density.value[0][0].is(0))
      density.support = both(density.support, std::exchange(density.value, 0.0)[0]);
    density.domain = finder.absorb(density, density.domain);
    density.support = finder.absorb(density, density.support);
  }

  std::vector<Computation> &plates = program.computations;
  const Writers writers(plates);
  std::vector<Range> plateRanges(plates.size());
  Rewriter withRanges([&](const Expr &node, Rewriter &self) -> std::optional<Expr> {
    if (!node.is(Op::Load))
      return std::nullopt;
    Range range = Range::none();
    forEachCell(node, [&](Cell cell) {
      const int plate = writers[cell].plate;
      range = range.hull(plate >= 0 ? plateRanges[plate] : finder.rangeOfLeaf(cell));
    });
    return load(node[0], self(node[1]), node->candidates,
                range.lower <= range.upper ? range : Range{});
  });
  for (const Component &group : components(writers.needs(plates))) {
    for (const int plate : group.vertices)
      plates[plate].value = withRanges(plates[plate].value);
    for (const int plate : group.vertices)
      if (!plates[plate].block)

        plateRanges[plate] = plates[plate].value->range;
  }
  for (Density &density : program.densities)
    density.rewrite(withRanges);
}

} // namespace lacewing
