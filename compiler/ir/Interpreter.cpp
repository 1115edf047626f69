#include "compiler/ir/Interpreter.h"

#include <algorithm>

namespace lacewing::ir {
namespace {

/// Expressions as a list of steps, each of which fills one row of values for a chunk of instances.
class Tape {
public:
  static constexpr std::int64_t kChunk = 128;

  explicit Tape(const std::vector<Expr> &roots) : nodes(nodesOf(roots)) {
    for (const Expr &node : nodes) {
      std::array<std::size_t, 3> operands{};
      std::ranges::transform(node->operands, operands.begin(),
                             [&](const Expr &operand) { return rows.at(operand); });
      operandRows.push_back(operands);
      rows.emplace(node, rows.size());
    }
  }

  /// The values of all nodes at consecutive instances.
  class Chunk {
  public:
    Chunk(const Tape &steps, std::int64_t capacity)
        : tape(steps), width(capacity), values(steps.nodes.size() * capacity) {}

    void fill(const runtime::State &state, std::int64_t first, std::int64_t count, Cell owner) {
      for (std::size_t step = 0; step < tape.nodes.size(); ++step) {
        const Expr &node = tape.nodes[step];
        double *out = &values[step * width];
        const auto [a, b, c] = tape.operandRows[step];
        const double *x = row(a);
        const double *y = row(b);
        const double *z = row(c);
        const std::int64_t distinct = node->uniform ? 1 : count;
        if (isArithmetic(node->op)) {
          const auto evaluate = info(node->op).evaluate;
          for (std::int64_t k = 0; k < distinct; ++k)
            out[k] = evaluate(x[k], y[k], z[k]);
        } else if (node.is(Op::Load)) {
          for (std::int64_t k = 0; k < distinct; ++k)
            out[k] = state[static_cast<std::int64_t>(x[k] + y[k])];
        } else {
          for (std::int64_t k = 0; k < distinct; ++k)
            out[k] = node.is(Op::Owner) ? owner : node.at(first + k);
        }
        std::fill(out + distinct, out + count, out[0]);
      }
    }

    [[nodiscard]] const double *row(std::size_t step) const { return &values[step * width]; }
    [[nodiscard]] const double *of(const Expr &node) const { return row(tape.rows.at(node)); }

  private:
    const Tape &tape;
    std::int64_t width;
    std::vector<double> values;
  };

private:
  std::vector<Expr> nodes;
  std::vector<std::array<std::size_t, 3>> operandRows;
  ExprMap<std::size_t> rows;
};

void apply(const Loop &loop, const Tape::Chunk &chunk, std::int64_t count, runtime::State &state) {
  for (const Effect &effect : loop.effects) {
    const double *base = chunk.of(effect.place[0]);
    const double *offset = chunk.of(effect.place[1]);
    const double *value = chunk.of(effect.value);
    for (std::int64_t k = 0; k < count; ++k) {
      double &cell = state[static_cast<std::int64_t>(base[k] + offset[k]) + effect.shift];
      cell = effect.kind == Effect::Kind::Add ? cell + value[k] : value[k];
    }
  }
}

void run(const Loop &loop, const Tape &tape, runtime::State &state,
         const runtime::Selection &selection) {
  Tape::Chunk chunk(tape, loop.listed ? 1 : std::min(loop.count, Tape::kChunk));
  for (std::size_t k = 0; k < selection.instances.size(); ++k) {
    chunk.fill(state, selection.instances[k], 1,
               selection.owners.empty() ? 0 : selection.owners[k]);
    apply(loop, chunk, 1, state);
  }
  for (std::int64_t first = 0; !loop.listed && first < loop.count; first += Tape::kChunk) {
    const std::int64_t count = std::min(Tape::kChunk, loop.count - first);
    chunk.fill(state, first, count, 0);
    apply(loop, chunk, count, state);
  }
}

} // namespace

std::shared_ptr<const runtime::Kernel> Interpreter::translate(const Loop &loop) {
  auto kernel = std::make_shared<runtime::Kernel>();
  kernel->host = [loop, tape = Tape(loop.roots())](runtime::State &state,
                                                   const runtime::Selection &selection) {
    run(loop, tape, state, selection);
  };
  return kernel;
}

std::vector<double> evaluate(const Expr &expr, std::int64_t count, const runtime::State &state) {
  const Tape tape({expr});
  Tape::Chunk chunk(tape, std::min(count, Tape::kChunk));
  std::vector<double> values(count);
  for (std::int64_t first = 0; first < count; first += Tape::kChunk) {
    const std::int64_t size = std::min(Tape::kChunk, count - first);
    chunk.fill(state, first, size, 0);
    std::copy_n(chunk.of(expr), size, values.begin() + first);
  }
  return values;
}

} // namespace lacewing::ir
