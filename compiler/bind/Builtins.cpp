#include "compiler/bind/Builtins.h"

#include "compiler/bind/Problems.h"
#include "compiler/bind/Temporaries.h"

#include <algorithm>

namespace lacewing::bind {
namespace {

using ir::Op;
using Position = Tensor::Position;

struct Call {
  Lowering &lowering;
  const ast::Expr &syntax;
  Scope &scope;
  std::vector<Tensor> operands;

  [[nodiscard]] PlateBuilder &builder() const { return lowering.builder; }
  [[nodiscard]] const SourceRange &range() const { return scope.place(syntax); }
  [[nodiscard]] Tensor apply(Op op, std::vector<Tensor> tensors) const {
    return lowering.apply(op, std::move(tensors), range());
  }
  [[nodiscard]] Tensor operand(std::size_t k, std::size_t rank) const {
    return lowering.withRank(operands[k], rank, syntax.name, fmt::format("argument {}", k + 1),
                             scope.place(syntax.operands[k]));
  }
  [[nodiscard]] Expr knownWhole(std::size_t k) const {
    return builder().knownWhole(operand(k, 0).scalar(), scope.place(syntax.operands[k]));
  }
};

Tensor range(const Call &call) {
  const Expr first = call.knownWhole(0);
  const Expr extent = call.builder().remember(max(call.knownWhole(1) - first + 1.0, 0.0));
  return {{extent}, [start = call.builder().remember(first)](Position k) { return k[0] + start; }};
}

/// All elements of all operands.
template <Op op>
Tensor reduction(const Call &call) {
  std::optional<Expr> total;
  for (const Tensor &operand : call.operands) {
    const Expr part = reduceAll(call.builder(), op, operand);
    total = total ? make(op, {*total, part}) : part;
  }
  return *total;
}

Expr clamp(const Expr &position, const Expr &extent) {
  return min(max(position, 0.0), extent - 1.0);
}

Tensor concatenate(const Call &call) {
  std::vector<Expr> starts{0.0};
  for (const Tensor &operand : call.operands)
    starts.push_back(call.builder().remember(
        call.builder().known(starts.back() + operand.size(), call.range())));
  return {{starts.back()}, [parts = call.operands, starts](Position k) {
            Expr element;
            for (std::size_t part = parts.size(); part-- > 0;) {
              const Expr own = parts[part].flat(clamp(k[0] - starts[part], parts[part].size()));
              element = part + 1 == parts.size()
                            ? own
                            : select(less(k[0], starts[part + 1]), own, element);
            }
            return element;
          }};
}

Tensor repeat(const Call &call) {
  const Tensor &source = call.operands[0];
  const Tensor times = call.operand(1, std::min<std::size_t>(call.operands[1].rank(), 1));
  if (times.rank() == 0) {
    const Expr size = call.builder().known(source.size(), call.range());
    return {{call.builder().remember(size * max(call.knownWhole(1), 0.0))}, [source](Position k) {
              return source.flat(k[0] - source.size() * floor(k[0] / source.size()));
            }};
  }
  call.builder().checkShapes({source.size()}, times.extents, call.range());
  std::vector<double> indices;
  for (int k = 0; k < times.size().wholeAt(0); ++k) {
    const Expr count = call.builder().knownWhole(times.flat(k), call.range());
    if (!count->uniform || !times.size().is(Op::Constant))
      Diagnostic(problem::kUnsupported, call.range(), "`rep` with counts that vary in a loop")
          .raise();
    checkSize(double(indices.size()) + count->constant, call.range());
    indices.insert(indices.end(), std::max(count.wholeAt(0), 0), k);
  }
  Store &store = call.builder().store;
  const int table = store.addArray("", {std::ssize(indices)}, ir::Role::Data);
  std::ranges::copy(indices, store.values(table).begin());
  return {{double(indices.size())},
          [source, site = store.addSite(table, call.range())](Position k) {
            return source.flat(ir::read(site, {k[0] + 1.0}));
          }};
}

/// The extents of the operand. A variable of the model keeps those that are 1, which a value drops.
std::vector<Expr> extentsAsWritten(const Call &call) {
  const ast::Expr &written = call.syntax.operands[0];
  const bool subset = written.kind == ast::Expr::Kind::Subset;
  Lowering &lowering = call.lowering;
  if (call.scope.definition || call.scope.names.contains(written.name) ||
      (subset ? lowering.speaksR(call.scope) : written.kind != ast::Expr::Kind::Name))
    return call.operands[0].padded(std::max<std::size_t>(call.operands[0].rank(), 1)).extents;
  const int array = lowering.context.arrayNamed(written);
  std::vector<Expr> extents;
  for (const std::int64_t extent : call.builder().store[array].extents)
    extents.emplace_back(static_cast<double>(extent));
  const std::vector<std::optional<Tensor>> indices = lowering.lowerIndices(written, call.scope);
  for (std::size_t axis = 0; axis < indices.size(); ++axis)
    if (indices[axis])
      extents[axis] = indices[axis]->size();
  return extents;
}

Tensor dimensions(const Call &call) {
  Call extents = call;
  const std::vector<Expr> shape = extentsAsWritten(call);
  extents.operands.assign(shape.begin(), shape.end());
  return concatenate(extents);
}

template <std::size_t axis>
Tensor extent(const Call &call) {
  const std::vector<Expr> shape = extentsAsWritten(call);
  return axis < shape.size() ? shape[axis] : 1.0;
}

Tensor transpose(const Call &call) {
  if (call.operands[0].rank() < 2)
    return call.operands[0];
  const Tensor matrix = call.operand(0, 2);
  return {{matrix.extents[1], matrix.extents[0]},
          [matrix](Position k) { return matrix.at(std::vector{k[1], k[0]}); }};
}

/// The matrix of products of two vectors.
Tensor outer(const Call &call) {
  const Tensor a = call.operand(0, 1).padded(1);
  const Tensor b = call.operand(1, 1).padded(1);
  return {{a.extents[0], b.extents[0]},
          [a, b](Position k) { return a.at(k.first(1)) * b.at(k.last(1)); }};
}

/// A vector is a row on the left and a column on the right, unless it is marked as the other.
Tensor matrixProduct(const Call &call) {
  const bool row = call.operands[0].rank() < 2;
  const bool column = call.operands[1].rank() < 2;
  const auto marked = [&](std::size_t k, std::string_view name) {
    const ast::Expr &operand = call.syntax.operands[k];
    return operand.kind == ast::Expr::Kind::Call && operand.name == name;
  };
  const bool turned = marked(1, "asRow") || (call.lowering.speaksR(call.scope) && marked(1, "t"));
  if (row && column && (marked(0, "asCol") || turned))
    return outer(call);
  // An element is used once for each row or column of the other side.
  const auto factor = [&](std::size_t k, bool isVector, bool usedOnce) {
    const Tensor operand = isVector ? call.operands[k] : call.operand(k, 2);
    return usedOnce ? operand : computeOnce(call.builder(), operand);
  };
  const Tensor a = factor(0, row, column).padded(row ? 1 : 2);
  const Tensor b = factor(1, column, row).padded(2);
  call.builder().checkShapes({a.extents.back()}, {b.extents[0]}, call.range());
  const Tensor products({b.extents[0], row ? 1.0 : a.extents[0], b.extents[1]}, [=](Position k) {
    return a.at(row ? std::vector{k[0]} : std::vector{k[1], k[0]}) * b.at(std::vector{k[0], k[2]});
  });
  return reduce(call.builder(), Op::Add, products, b.extents[0].is(1) ? 0 : 1);
}

Tensor divide(const Call &call) {
  Tensor quotient = call.apply(Op::Div, call.operands);
  const bool whole = call.scope.indexing && call.lowering.context.dialect == Dialect::Bugs;
  return whole ? call.apply(Op::Floor, {quotient}) : quotient;
}

Tensor minus(const Call &call) {
  return call.apply(call.operands.size() == 1 ? Op::Neg : Op::Sub, call.operands);
}

Tensor plus(const Call &call) {
  return call.operands.size() == 1 ? call.operands[0] : call.apply(Op::Add, call.operands);
}

Tensor floorDivide(const Call &call) {
  return call.apply(Op::Floor, {call.apply(Op::Div, call.operands)});
}

Tensor modulo(const Call &call) {
  return call.apply(Op::Sub,
                    {call.operands[0], call.apply(Op::Mul, {call.operands[1], floorDivide(call)})});
}

template <Op op>
Tensor direct(const Call &call) {
  return call.apply(op, call.operands);
}

template <Op op>
Tensor swapped(const Call &call) {
  return call.apply(op, {call.operands[1], call.operands[0]});
}

Tensor unequal(const Call &call) { return call.apply(Op::Not, {direct<Op::Equal>(call)}); }

/// The elements of a vector at an array of indices. An index past an end gives that end.
Tensor gather(const Call &call) {
  return elementwise({call.operands[1]}, [source = call.operands[0]](std::vector<Expr> index) {
    return source.flat(clamp(index[0] - 1.0, source.size()));
  });
}

Tensor length(const Call &call) { return call.operands[0].size(); }

struct Builtin {
  /// Zero for any number but none.
  std::size_t arity;
  Tensor (*lower)(const Call &);
};

const std::map<std::string, Builtin> &builtins() {
  static const std::map<std::string, Builtin> table{
      {":", {2, range}},
      {"+", {0, plus}},
      {"-", {0, minus}},
      {"/", {2, divide}},
      {"%/%", {2, floorDivide}},
      {"%%", {2, modulo}},
      {"%*%", {2, matrixProduct}},
      {">", {2, swapped<Op::Less>}},
      {">=", {2, swapped<Op::LessEqual>}},
      {"!=", {2, unequal}},
      {"&", {2, direct<Op::And>}},
      {"|", {2, direct<Op::Or>}},
      {"sum", {0, reduction<Op::Add>}},
      {"prod", {0, reduction<Op::Mul>}},
      {"min", {0, reduction<Op::Min>}},
      {"max", {0, reduction<Op::Max>}},
      {"c", {0, concatenate}},
      {"rep", {2, repeat}},
      {"length", {1, length}},
      {"dim", {1, dimensions}},
      {"nrow", {1, extent<0>}},
      {"ncol", {1, extent<1>}},
      {"t", {1, transpose}},
      {"outer", {2, outer}},
      {"gather", {2, gather}},
  };
  return table;
}

Tensor lowerIntrinsic(const runtime::Intrinsic &intrinsic, const Call &call) {
  std::vector<Tensor> operands;
  for (std::size_t k = 0; k < intrinsic.ranks.size(); ++k) {
    const Tensor &operand = operands.emplace_back(call.operand(k, intrinsic.ranks[k]));
    if (operand.rank() == 2)
      call.builder().checkShapes(operand.extents, {operand.extents[0], operand.extents[0]},
                                 call.range());
    if (k > 0 && intrinsic.ranks[k] == 2)
      call.builder().checkShapes({operands[0].padded(2).extents[0]}, {operand.padded(2).extents[0]},
                                 call.range());
  }
  return callIntrinsic(call.builder(), intrinsic, operands, call.range());
}

} // namespace

std::optional<Tensor> lowerBuiltin(Lowering &lowering, const ast::Expr &call, Scope &scope) {
  const auto withOperands = [&](std::size_t arity) {
    checkArity(call, arity, scope.place(call));
    Call lowered{lowering, call, scope, {}};
    for (const ast::Expr &operand : call.operands) {
      if (!operand.label.empty())
        Diagnostic(problem::kArgumentLabel, operand.range, call.name, operand.label).raise();
      lowered.operands.push_back(lowering.lower(operand, scope));
    }
    return lowered;
  };
  if (const auto found = builtins().find(call.name); found != builtins().end()) {
    const auto [arity, lower] = found->second;
    return lower(withOperands(arity > 0 ? arity : std::max<std::size_t>(call.operands.size(), 1)));
  }
  if (const std::optional<Op> op = ir::findOp(call.name))
    return lowering.apply(*op, withOperands(info(*op).arity).operands, scope.place(call));
  const runtime::Intrinsic *intrinsic = runtime::findIntrinsic(call.name);
  if (!intrinsic || (intrinsic->random && !(scope.definition && scope.definition->variate)))
    return std::nullopt;
  return lowerIntrinsic(*intrinsic, withOperands(intrinsic->ranks.size()));
}

std::vector<std::string> builtinNames() {
  std::vector<std::string> names{"sort", "order", "logdet", "inverse", "chol", "cumsum"};
  for (const auto &[name, builtin] : builtins())
    names.push_back(name);
  for (auto op = Op::Add; op <= Op::LogGamma; op = static_cast<Op>(static_cast<int>(op) + 1))
    names.emplace_back(info(op).name);
  return names;
}

} // namespace lacewing::bind
