#pragma once
#include "compiler/ir/Interpreter.h"

#include <array>

namespace lacewing::test {

inline std::vector<ir::Op> opsBetween(ir::Op first, ir::Op last) {
  std::vector<ir::Op> ops;
  for (int op = static_cast<int>(first); op <= static_cast<int>(last); ++op)
    ops.push_back(static_cast<ir::Op>(op));
  return ops;
}

/// Seeded random expressions over a plate, and the memory that they read.
class RandomExpressions {
public:
  enum class Kind { Real, Positive, Share, Whole, Wild };
  enum class Access { Uniform, Contiguous, Strided, Table, Stochastic };

  /// An expression, with the values that its operations give when nothing is simplified.
  struct Sample {
    ir::Expr expr;
    /// By instance. The first is plain; the others are rounded differently at every step.
    std::vector<std::array<double, 8>> runs;

    /// Nothing where a step is NaN or extreme, or where rounding decides the result.
    [[nodiscard]] std::optional<double> at(std::int64_t instance) const {
      const double plain = runs[instance][0];
      const auto agrees = [&](double other) {
        return other == plain || std::abs(other - plain) < 1e-10;
      };
      return std::ranges::all_of(runs[instance], agrees) ? std::optional(plain) : std::nullopt;
    }
  };

  RandomExpressions(std::uint64_t seed, std::int64_t instances)
      : count(instances), random(seed, 0) {}

  int below(std::int64_t limit) { return static_cast<int>(random.bits() % limit); }

  /// A Load of fresh cells.
  ir::Expr access(Kind kind, Access how) {
    constexpr int kChoices = 3;
    const std::array<ir::Range, 5> ranges{
        ir::kFinite, {DBL_MIN, INFINITY, false, true}, {0, 1, false, true}, {0, 3, true, true}, {}};
    const ir::Range &range = ranges.at(static_cast<std::size_t>(kind));
    const auto first = static_cast<double>(memory.size());
    for (std::int64_t k = 0; k < kChoices * count; ++k)
      memory.push_back(valueOf(kind));
    switch (how) {
    case Access::Uniform:
      return load(ir::Expr(first), range);
    case Access::Contiguous:
      return load(ir::sequence(count, first), range);
    case Access::Strided:
      return load(below(2) == 0 ? ir::sequence(count, first, kChoices)
                                : ir::sequence(count, first + double(count), -1),
                  range);
    case Access::Table:
      return load(ir::tabulate(count, [&](auto) { return first + below(count / 2 + 1); }), range);
    default:
      const ir::Expr base = ir::sequence(count, first, below(2) * kChoices);
      return load(base,
                  make(ir::Op::Subscript, {access(Kind::Whole, Access::Contiguous), kChoices}),
                  std::make_shared<std::vector<std::int32_t>>(std::vector{0, 1, 2}), range);
    }
  }

  /// A Load of any sort, a column, a counter or a constant.
  ir::Expr leaf(Kind kind) {
    constexpr std::array kConstants{0.0, 1.0, 2.0, 3.0, 0.5, -1.0, -2.0, -0.5};
    const int choice = below(9);
    if (choice < 5)
      return access(kind, static_cast<Access>(choice));
    if (choice == 5)
      return ir::tabulate(count, [&](auto) { return valueOf(kind); });
    return choice == 6 ? ir::sequence(count, -2) : kConstants.at(below(kConstants.size()));
  }

  /// `makeLeaf` may give the same leaf twice, as rules such as x - x need.
  Sample grow(int depth, const std::vector<ir::Op> &ops,
              const std::function<ir::Expr()> &makeLeaf) {
    if (depth == 0 || below(6) == 0) {
      Sample sample{makeLeaf()};
      for (const double value : valuesOf(sample.expr))
        sample.runs.emplace_back().fill(value);
      return sample;
    }
    const ir::Op op = ops[below(std::ssize(ops))];
    std::vector<Sample> operands;
    for (int k = 0; k < info(op).arity; ++k)
      operands.push_back(grow(depth - 1, ops, makeLeaf));
    if (op == ir::Op::Subscript) // an extent is always a known count
      operands[1] = grow(0, ops, [] { return 3.0; });
    return combine(op, operands);
  }

  [[nodiscard]] std::vector<double> valuesOf(const ir::Expr &expr) const {
    return evaluate(expr, count, {memory, memory.size(), {0, 0}});
  }

  const std::int64_t count;
  std::vector<double> memory;

private:
  double valueOf(Kind kind) {
    constexpr std::array<double, 6> kSpecial{0, 0, 1, INFINITY, -INFINITY, NAN};
    if (kind == Kind::Whole)
      return below(4);
    if (kind == Kind::Wild && below(3) == 0)
      return kSpecial.at(below(kSpecial.size()));
    if (kind == Kind::Share)
      return random.uniform();
    return kind == Kind::Positive ? 0.1 + 3 * random.uniform() : 6 * random.uniform() - 3;
  }

  Sample combine(ir::Op op, const std::vector<Sample> &operands) {
    std::vector<ir::Expr> exprs;
    for (const Sample &operand : operands)
      exprs.push_back(operand.expr);
    Sample result{make(op, exprs), operands[0].runs};
    for (std::int64_t instance = 0; instance < count; ++instance)
      for (std::size_t run = 0; run < result.runs[instance].size(); ++run) {
        std::array<double, 3> in{};
        for (std::size_t k = 0; k < operands.size(); ++k)
          in.at(k) = operands[k].runs[instance].at(run);
        result.runs[instance].at(run) = step(op, in, run > 0);
      }
    return result;
  }

  double step(ir::Op op, const std::array<double, 3> &in, bool perturbed) {
    // The IR has no signed zero, so the infinity that dividing by zero gives has no sure sign.
    const bool pole =
        (op == ir::Op::Div && in[1] == 0) || (op == ir::Op::Pow && in[0] == 0 && in[1] < 0);
    const auto unusable = [](double x) {
      return std::isnan(x) || (std::isfinite(x) && std::abs(x) > 25);
    };
    // C gives a fractional power of minus infinity a value; the language does not.
    const bool invalid = op == ir::Op::Pow && in[0] < 0 && in[1] != std::floor(in[1]);
    if (pole || invalid || std::ranges::any_of(in, unusable))
      return NAN;
    const double value = info(op).evaluate(in[0], in[1], in[2]);
    const bool exact = value == std::floor(value) && op < ir::Op::Exp;
    return perturbed && !exact ? value * (1 + 1e-13 * random.normal()) : value;
  }

  runtime::Random random;
};

} // namespace lacewing::test
