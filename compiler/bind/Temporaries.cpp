#include "compiler/bind/Temporaries.h"

#include "compiler/bind/Problems.h"

#include <algorithm>
#include <numeric>

namespace lacewing::bind {
namespace {

using ir::Cell;
using ir::CellLists;
using ir::Op;
using ir::Role;

constexpr std::size_t kFanIn = 8;
/// A reduction at each of many instances is unrolled further, so that it is vectorised across them.
constexpr double kMostUnrolled = 64;
/// But not if its terms are long themselves, since the code would grow as the product.
constexpr std::size_t kMostNodesOfATerm = 64;

/// Four chains, so that the additions of a long sum overlap.
Expr combine(Op op, const std::vector<Expr> &terms) {
  const std::size_t width = terms.size() > kFanIn ? 4 : 1;
  std::vector<Expr> chains(terms.begin(), terms.begin() + std::ptrdiff_t(width));
  for (std::size_t k = width; k < terms.size(); ++k)
    chains[k % width] = make(op, {chains[k % width], terms[k]});
  return width == 1 ? chains[0] : combine(op, chains);
}

/// The distinct instances of a builder's domain, as far as some tensors can tell them apart.
struct Projection {
  PlateBuilder distinct;
  ir::Grouping grouping;

  Projection(const PlateBuilder &builder, const std::vector<Tensor> &tensors, bool keepAll)
      : distinct(builder) {
    std::vector<Expr> roots;
    for (const Tensor &tensor : tensors) {
      std::vector<Expr> position;
      for (const Expr &extent : tensor.extents) {
        roots.push_back(extent);
        position.push_back(ir::counter(builder.store.newAxis()));
      }
      roots.push_back(tensor.at(position));
    }
    std::vector<Expr> keys;
    for (const Expr &axis : nodesOf(roots, Op::Counter))
      if (const auto used = builder.domain.axes.find(axis->id); used != builder.domain.axes.end())
        keys.push_back(used->second.values);
    const std::int64_t count = builder.domain.count;
    if (auto found = keepAll ? std::nullopt : groupBy(keys, count, count - 1)) {
      grouping = std::move(*found);
      distinct.domain = builder.domain.restrictedTo(grouping.firsts);
    } else {
      grouping.groupOf.resize(count);
      std::iota(grouping.groupOf.begin(), grouping.groupOf.end(), 0);
    }
  }

  /// Reads a result that holds a block of `extents` for each distinct instance, from `starts`.
  Tensor result(PlateBuilder &builder, int array, const std::vector<Expr> &extents,
                std::span<const std::int32_t> starts) const {
    const Expr first = builder.remember(ir::tabulate(
        builder.domain.count, [&](std::int64_t k) { return starts[grouping.groupOf[k]] + 1; }));
    const int site = builder.store.addSite(array, builder.range());
    return {extents, [=](Tensor::Position position) {
              Expr offset;
              for (std::size_t axis = extents.size(); axis-- > 0;)
                offset = offset * extents[axis] + position[axis];
              return ir::read(site, {first + offset});
            }};
  }
};

/// The elements of a tensor, in cells if any is unknown.
struct Elements {
  std::vector<std::int32_t> starts;
  /// A Column of values or a Load.
  Expr source;

  [[nodiscard]] std::int64_t count() const { return starts.back(); }
};

/// A new array with the value of `element` at each instance of `domain`.
int fillTemporary(const PlateBuilder &builder, const Domain &domain, const Expr &element,
                  bool stored) {
  const int array = builder.store.addArray("", {domain.count}, Role::Computed);
  std::vector<ir::Computation> &plates = builder.store.program.computations;
  const std::size_t before = plates.size();
  builder.compute(domain, array, ir::sequence(domain.count, 0), element, plates);
  for (ir::Computation &plate : std::span(plates).subspan(before))
    plate.stored = stored;
  return array;
}

Elements materialise(const PlateBuilder &builder, const Tensor &tensor, bool stored) {
  Spread all = builder.spread(tensor.extents);
  const Expr element = tensor.at(all.position);
  Expr source = resolveWhole(builder.store, all.domain, element);
  if (!source.isData() && (!source.is(Op::Load) || source->candidates))
    source = load(ir::sequence(
        all.domain.count, builder.store.base(fillTemporary(builder, all.domain, element, stored))));
  return {std::move(all.starts), source};
}

Cell cellsHolding(Store &store, const Expr &values, std::int64_t count) {
  const int array = store.addArray("", {count}, Role::Data);
  for (std::int64_t k = 0; k < count; ++k)
    store.values(array)[k] = values.at(k);
  return store.base(array);
}

CellLists listCells(Store &store, const Elements &elements) {
  const std::int64_t count = elements.count();
  const Expr cells = elements.source.isData()
                         ? ir::sequence(count, cellsHolding(store, elements.source, count))
                         : elements.source[0];
  CellLists lists{std::vector<Cell>(count), elements.starts};
  for (std::int64_t k = 0; k < count; ++k)
    lists.cells[k] = cells.wholeAt(k);
  return lists;
}

/// Plates in which each instance combines a few cells into one.
class Combiner {
public:
  void add(Cell target, std::span<const Cell> terms, int level) {
    Plate &plate = plates[{terms.size(), level}];
    plate.targets.push_back(target);
    plate.terms.resize(terms.size());
    for (std::size_t k = 0; k < terms.size(); ++k)
      plate.terms[k].push_back(terms[k]);
  }

  void emit(const PlateBuilder &builder, Op op, bool stored) {
    for (auto &[key, plate] : plates) {
      std::vector<Expr> terms;
      for (const std::vector<double> &cells : plate.terms)
        terms.push_back(load(ir::column(cells)));
      builder.store.program.computations.push_back({builder.origin, std::ssize(plate.targets),
                                                    ir::column(plate.targets), combine(op, terms),
                                                    nullptr, stored});
    }
  }

private:
  struct Plate {
    std::vector<double> targets;
    std::vector<std::vector<double>> terms;
  };
  std::map<std::pair<std::size_t, int>, Plate> plates;
};

double identityOf(Op op) {
  if (op == Op::Min || op == Op::Max)
    return op == Op::Min ? INFINITY : -INFINITY;
  return op == Op::Mul ? 1 : 0;
}

/// Sets cell `first` + k to the combination of list k.
void buildTrees(const PlateBuilder &builder, Op op, const CellLists &lists, Cell first, bool deep) {
  Store &store = builder.store;
  const auto above = [](std::size_t size) { return (size + kFanIn - 1) / kFanIn; };
  std::int64_t innerCount = 0;
  for (std::size_t list = 0; list < lists.size(); ++list)
    for (std::size_t size = lists[list].size(); size > kFanIn; size = above(size))
      innerCount += std::int64_t(above(size));
  Cell nextInner = deep ? store.base(store.addArray("", {innerCount}, Role::Computed)) : 0;
  const Cell identity = deep ? cellsHolding(store, identityOf(op), 1) : 0;
  Combiner combiner;
  for (std::size_t list = 0; list < lists.size(); ++list) {
    std::vector<Cell> cells(lists[list].begin(), lists[list].end());
    const Cell root = first + static_cast<Cell>(list);
    if (!deep)
      combiner.add(root, cells, 0);
    // All levels above the first are one plate, so the code does not grow with the depth.
    for (int level = 0; deep && (level == 0 || cells.size() > 1); level = 1) {
      std::vector<Cell> parents(above(cells.size()));
      cells.resize(parents.size() * kFanIn, identity);
      for (std::size_t k = 0; k < parents.size(); ++k) {
        parents[k] = parents.size() == 1 ? root : nextInner++;
        combiner.add(parents[k], std::span(cells).subspan(k * kFanIn, kFanIn), level);
      }
      cells = std::move(parents);
    }
  }
  combiner.emit(builder, op, deep);
}

Tensor unrolled(Op op, const Tensor &operand, const Tensor &reduced) {
  const std::vector<Expr> kept(operand.extents.begin() + std::ptrdiff_t(reduced.rank()),
                               operand.extents.end());
  const Tensor lazy(kept, [=](Tensor::Position rest) {
    const Tensor slice(reduced.extents, [&](Tensor::Position along) {
      std::vector<Expr> position(along.begin(), along.end());
      position.insert(position.end(), rest.begin(), rest.end());
      return operand.at(position);
    });
    std::vector<Expr> terms;
    for (int k = 0; k < slice.size().wholeAt(0); ++k)
      terms.push_back(slice.flat(k));
    return combine(op, terms);
  });
  return kept.empty() ? Tensor(lazy.scalar()) : lazy;
}

std::vector<Expr> resultExtents(const runtime::Intrinsic &intrinsic,
                                const std::vector<Tensor> &operands) {
  using enum runtime::Intrinsic::Shape;
  switch (intrinsic.shape) {
  case LikeFirst:
    return operands[0].extents;
  case Diagonal:
    return {operands[0].padded(2).extents[0]};
  case Widened:
    return {operands[0].padded(2).extents[0], operands[0].padded(2).extents[1] + 1.0};
  case Paths:
    return {operands[1].size(), operands[intrinsic.firstVariable].size()};
  case Scalar:
    break;
  }
  return {};
}

} // namespace

Tensor reduce(PlateBuilder &builder, Op op, const Tensor &operand, std::size_t axes) {
  if (op == Op::Add && operand.simplex && axes == operand.rank())
    return Expr(1.0);
  Store &store = builder.store;
  Tensor reduced;
  Tensor kept;
  reduced.extents.assign(operand.extents.begin(), operand.extents.begin() + std::ptrdiff_t(axes));
  kept.extents.assign(operand.extents.begin() + std::ptrdiff_t(axes), operand.extents.end());
  const Expr length = reduced.size();
  if (length.is(0))
    Diagnostic(problem::kEmptyVector, builder.range(), builder.range().text()).raise();
  if (length.is(Op::Constant) && length->constant <= kFanIn)
    return unrolled(op, operand, reduced);

  const Projection projection(builder, {operand}, false);
  const PlateBuilder &distinct = projection.distinct;
  const Spread results = distinct.spread(kept.extents);
  const std::int64_t count = results.domain.count;
  if (length.is(Op::Constant) && length->constant <= std::min(kMostUnrolled, double(count)) &&
      ir::nodesOf({operand.flat(0.0)}).size() <= kMostNodesOfATerm)
    return unrolled(op, operand, reduced);

  const Expr lengths = resolveWhole(store, results.domain, length);
  const bool deep = lengths->range.upper > kFanIn;
  Elements terms = materialise(distinct, operand, deep);
  terms.starts.assign(1, 0);
  for (std::int64_t k = 0; k < count; ++k)
    terms.starts.push_back(terms.starts.back() + lengths.wholeAt(k));

  const int array =
      store.addArray("", {count}, terms.source.isData() ? Role::Data : Role::Computed);
  if (terms.source.isData()) {
    const auto evaluate = info(op).evaluate;
    for (std::int64_t k = 0; k < count; ++k) {
      double total = terms.source.at(terms.starts[k]);
      for (std::int64_t term = terms.starts[k] + 1; term < terms.starts[k + 1]; ++term)
        total = std::isnan(total) ? total : evaluate(total, terms.source.at(term), 0);
      store.values(array)[k] = total;
    }
  } else {
    buildTrees(distinct, op, listCells(store, terms), store.base(array), deep);
  }
  return projection.result(builder, array, kept.extents, results.starts);
}

Tensor computeOnce(PlateBuilder &builder, const Tensor &tensor) {
  const std::vector<Expr> nodes = ir::nodesOf({tensor.flat(0.0)});
  const auto reads =
      std::ranges::count_if(nodes, [](const Expr &node) { return node.is(Op::Read); });
  const bool costly =
      std::ranges::any_of(nodes, [](const Expr &node) { return ir::isCostly(node->op); });
  if (tensor.rank() == 0 || (!costly && std::size_t(reads) <= kFanIn))
    return tensor;
  const Projection projection(builder, {tensor}, false);
  const Spread all = projection.distinct.spread(tensor.extents);
  const int array = fillTemporary(builder, all.domain, tensor.at(all.position), true);
  return projection.result(builder, array, tensor.extents, all.starts);
}

Tensor computeEach(PlateBuilder &builder, const std::vector<Expr> &extents,
                   const std::function<Expr(PlateBuilder &, Tensor::Position)> &rule) {
  const Spread all = builder.spread(extents);
  PlateBuilder each{builder.store, builder.origin, all.domain};
  const Expr element = rule(each, all.position);
  const int array = fillTemporary(builder, each.domain, element, false);
  return Projection(builder, {}, true).result(builder, array, extents, all.starts);
}

Tensor callIntrinsic(PlateBuilder &builder, const runtime::Intrinsic &intrinsic,
                     const std::vector<Tensor> &operands, const SourceRange &range) {
  Store &store = builder.store;
  const Projection projection(builder, operands, intrinsic.random);
  const PlateBuilder &distinct = projection.distinct;
  std::vector<Elements> inputs;
  for (const Tensor &operand : operands)
    inputs.push_back(materialise(distinct, operand, false));
  const std::vector<Expr> extents = resultExtents(intrinsic, operands);
  const std::vector<std::int32_t> starts = distinct.spread(extents).starts;
  const bool known =
      !intrinsic.random && std::ranges::all_of(inputs, &Expr::isData, &Elements::source);
  const int array = store.addArray("", {starts.back()}, known ? Role::Data : Role::Computed);

  if (!known) {
    runtime::Block block{&intrinsic, {}, {}};
    for (const Elements &input : inputs)
      block.operands.push_back(listCells(store, input));
    block.results =
        listCells(store, {starts, load(ir::sequence(starts.back(), store.base(array)))});
    store.program.computations.push_back({builder.origin, distinct.domain.count, 0.0, 0.0,
                                          std::make_shared<const runtime::Block>(std::move(block)),
                                          true});
    return projection.result(builder, array, extents, starts);
  }

  runtime::Random unused(0, 0);
  for (std::int64_t k = 0; k < distinct.domain.count; ++k) {
    std::vector<std::vector<double>> values(inputs.size());
    for (std::size_t operand = 0; operand < inputs.size(); ++operand)
      for (std::int32_t at = inputs[operand].starts[k]; at < inputs[operand].starts[k + 1]; ++at)
        values[operand].push_back(inputs[operand].source.at(at));
    const std::span<double> result =
        store.values(array).subspan(starts[k], starts[k + 1] - starts[k]);
    const std::vector<std::span<const double>> in(values.begin(), values.end());
    intrinsic.evaluate(in, result, unused);
    if (!intrinsic.fault ||
        std::ranges::none_of(result, [](double value) { return std::isnan(value); }))
      continue;
    const std::vector<Expr> reads = nodesOf({operands[intrinsic.blamed].flat(0.0)}, Op::Read);
    const SourceRange &operand = reads.size() == 1 ? store.sites[reads[0]->id].range : range;
    Diagnostic diagnostic(problem::kInvalidOperand, operand, operand.text(), intrinsic.fault(in));
    noteValues(store, distinct.domain, k, 0.0, diagnostic);
    diagnostic.raise();
  }
  return projection.result(builder, array, extents, starts);
}

} // namespace lacewing::bind
