#include "compiler/codegen/Passes.h"

#include <algorithm>
#include <numbers>
#include <unordered_set>

namespace lacewing {
namespace {

using namespace ir;
using ExprSet = std::unordered_set<Expr, ExprHash>;

/// In rough instructions: what is worth a store and a load, and what fills the registers.
constexpr int kWorthKeeping = 4;
constexpr int kHeaviest = 26;
constexpr std::size_t kMostSums = 7;

/// Writes the links in terms of functions that have vector forms. Softplus and the logistic
/// function of x share one exp(-|x|).
Rewriter expandForVectors() {
  return Rewriter([](const Expr &node, Rewriter &self) -> std::optional<Expr> {
    const auto small = [&] { return exp(-abs(self(node[0]))); };
    const auto normalTail = [&](const Expr &x) {
      return 0.5 * make(Op::Erfc, {x / std::numbers::sqrt2});
    };
    switch (node->op) {
    case Op::Softplus:
      return max(self(node[0]), 0.0) + make(Op::Log1p, {small()});
    case Op::Logistic:
      // In halves, or the simplifier would fold it back into a logistic function.
      return select(less(self(node[0]), 0.0), small(), 1.0) * (0.5 / (0.5 + 0.5 * small()));
    case Op::NormalCdf:
      return normalTail(-self(node[0]));
    case Op::LogNormalCdf: {
      // Before the tail underflows, its asymptotic series takes over.
      const Expr x = self(node[0]);
      const Expr far = less(x, -35.0);
      const Expr t = 1.0 / square(x);
      const Expr series = 1.0 - t * (1.0 - t * (3.0 - t * (15.0 - 105.0 * t)));
      const Expr scaled = series / (-std::sqrt(2 * std::numbers::pi) * x);
      const Expr tail = normalTail(abs(x));
      const Expr usual = log(select(far, scaled, select(less(x, 0.0), tail, 1.0 - tail))) -
                         select(far, 0.5 * square(x), 0.0);
      // Near 1 the logarithm would lose the tail, which the mass of a truncation needs.
      return select(less(5.0, x), -(tail * (1.0 + 0.5 * tail)), usual);
    }
    default:
      return std::nullopt;
    }
  });
}

/// Terms are split off only where that moves a multiplication or a logarithm out of the loop.
Terms splitSum(const Expr &value, bool logsAsProducts) {
  const auto varies = [](const Expr &node) { return !node->uniform; };
  Contains hasLog(
      [&](const Expr &node) { return logsAsProducts && isLogarithm(node) && varies(node); });
  return TermCollector(varies, TermCollector::Products::Keep, [&](const Expr &node) {
    const bool anyUniform =
        std::ranges::any_of(node->operands, [](const Expr &e) { return e->uniform; });
    if (node.is(Op::Add) || node.is(Op::Sub))
      return !anyUniform && !hasLog(node);
    return !node.is(Op::Neg) && !((node.is(Op::Mul) || node.is(Op::Div)) && anyUniform);
  })(value);
}

std::vector<Expr> rootsOf(const Pass &pass) {
  std::vector<Expr> roots = Loop{0, pass.effects}.roots();
  for (const Pass::Sum &sum : pass.sums)
    for (const Term &term : sum.terms)
      roots.push_back(isLogarithm(term.statistic) ? term.statistic[0] : term.statistic);
  return roots;
}

class Cutter {
public:
  explicit Cutter(const StrideFinder &strides) : strideOf(strides) {}

  std::vector<Pass> passes;

  /// Keeps `node` in a buffer if computing it takes at least `least`.
  void cut(const Expr &node, int least) {
    ExprSet seen;
    if (weight(node, seen) >= least && kept.insert(node).second)
      passes.push_back({node});
  }

private:
  int weight(const Expr &node, ExprSet &seen) const {
    if (node->uniform || kept.contains(node) || !seen.insert(node).second)
      return 0;
    if (node.is(Op::Load))
      return strideOf(node) == Stride::Scattered ? 4 : 1;
    int total = node.is(Op::Div) || node.is(Op::Sqrt) ? 4 : 1;
    for (const Expr &operand : node->operands)
      total += weight(operand, seen);
    return total;
  }

  const StrideFinder &strideOf;
  ExprSet kept;
};

} // namespace

bool isContiguous(const Expr &access) {
  const Column *column = access[0]->column.get();
  return access[1]->uniform && column && column->layout == Column::Layout::Affine &&
         column->stride == 1;
}

bool isLogarithm(const Expr &statistic) { return statistic.is(Op::Log) || statistic.is(Op::Log1p); }

Pass wholePass(const Loop &loop, bool logsAsProducts) {
  Rewriter expand = expandForVectors();
  std::vector<Effect> joined;
  for (Effect effect : loop.effects) {
    effect.value = expand(effect.value);
    effect.place = load(effect.place[0], expand(effect.place[1]), nullptr);
    const auto same = std::ranges::find_if(joined, [&](const Effect &other) {
      return other.kind == Effect::Kind::Add && other.place == effect.place &&
             other.shift == effect.shift;
    });
    if (same == joined.end())
      joined.push_back(effect);
    else
      same->value = same->value + effect.value;
  }
  Pass pass;
  for (const Effect &effect : joined) {
    if (effect.kind == Effect::Kind::Add && effect.place->uniform &&
        (loop.count > 1 || loop.listed))
      pass.sums.push_back({effect, splitSum(effect.value, logsAsProducts)});
    else
      pass.effects.push_back(effect);
  }
  return pass;
}

std::vector<Pass> cutIntoPasses(const Pass &whole, const StrideFinder &strideOf) {
  std::vector<Pass> last{{{}, whole.effects, {}}};
  std::size_t terms = 0;
  for (const Pass::Sum &sum : whole.sums) {
    const bool scatters =
        last.size() == 1 && std::ranges::any_of(whole.effects, [&](const Effect &effect) {
          return strideOf(effect.place) == Stride::Scattered;
        });
    if (scatters || (terms > 0 && terms + sum.terms.size() > kMostSums)) {
      last.emplace_back();
      terms = 0;
    }
    last.back().sums.push_back(sum);
    terms += sum.terms.size();
  }
  ExprMap<int> readers;
  for (const Pass &pass : last)
    for (const Expr &node : nodesOf(rootsOf(pass)))
      ++readers[node];
  ExprSet shared; // the largest parts that several of the last passes compute
  const std::vector<Expr> nodes = nodesOf(rootsOf(whole));
  for (const Expr &node : nodes)
    for (const Expr &operand : node->operands)
      if (readers[operand] > readers[node])
        shared.insert(operand);
  for (const Expr &root : rootsOf(whole))
    if (readers[root] > 1)
      shared.insert(root);

  Cutter cutter(strideOf);
  for (const Expr &node : nodes) {
    if (isLogical(node->op))
      continue;
    if (isCostly(node->op)) {
      Expr argument = node->operands.back();
      while (argument.is(Op::Neg) || argument.is(Op::Abs))
        argument = Expr(argument[0]);
      cutter.cut(argument, kWorthKeeping);
      cutter.cut(node, 1);
    }
    cutter.cut(node, shared.contains(node) ? kWorthKeeping : kHeaviest);
  }
  std::ranges::move(last, std::back_inserter(cutter.passes));
  return std::move(cutter.passes);
}

} // namespace lacewing
