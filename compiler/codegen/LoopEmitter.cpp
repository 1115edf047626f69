#include "compiler/codegen/LoopEmitter.h"

#include "compiler/analysis/Terms.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;
using llvm::Value;

/// From this many instances on, a loop is worth more code.
constexpr std::int64_t kHot = 500;
constexpr std::int64_t kWorthAProduct = 16;

/// Joins effects that add to the same place.
std::vector<Effect> prepareEffects(const Loop &loop) {
  Rewriter expand = expandForVectors();
  std::vector<Effect> effects;
  for (Effect effect : loop.effects) {
    effect.value = expand(effect.value);
    effect.place = load(effect.place[0], expand(effect.place[1]), nullptr);
    const auto same = std::ranges::find_if(effects, [&](const Effect &other) {
      return other.kind == Effect::Kind::Add && other.place == effect.place &&
             other.shift == effect.shift;
    });
    if (same == effects.end())
      effects.push_back(effect);
    else
      same->value = same->value + effect.value;
  }
  return effects;
}

/// A sum over instances as terms whose coefficients are the same at each. Logarithms stay apart, to
/// be taken of a product; the other terms are one, unless that would multiply inside the loop.
Terms splitSum(const Expr &value, bool products) {
  const auto scales = [](const Expr &node) {
    return node.is(Op::Neg) ||
           ((node.is(Op::Mul) || node.is(Op::Div)) && (node[1]->uniform || node[0]->uniform));
  };
  const auto varies = [](const Expr &node) { return !node->uniform; };
  const auto isLog = [&](const Expr &node) {
    return products && (node.is(Op::Log) || node.is(Op::Log1p));
  };
  Contains hasLog([&](const Expr &node) { return isLog(node) && varies(node); });
  return TermCollector(varies, TermCollector::Products::Keep, [&](const Expr &node) {
    const bool sum = node.is(Op::Add) || node.is(Op::Sub);
    return !scales(node) && !(sum && (hasLog(node) || node[0]->uniform || node[1]->uniform));
  })(value);
}

class LoopEmitter {
public:
  LoopEmitter(llvm::Function &target, const Loop &source, VectorUnit vectors, Externals &externals)
      : function(target), loop(source), unit(vectors), builder(target.getContext()),
        arithmetic(builder, vectors.native, source.count >= kHot, externals),
        effects(prepareEffects(source)) {
    llvm::FastMathFlags flags;
    flags.setAllowContract();
    flags.setNoSignedZeros();
    builder.setFastMathFlags(flags);
    // Two vectors a pass hide the latency of a long chain of arithmetic.
    if (!loop.listed && loop.count >= 2 * unit.lanes)
      lanes = loop.count >= kHot ? 2 * unit.lanes : unit.lanes;
  }

  std::vector<Expr> columns;

  void emit() {
    entry = newBlock("entry");
    builder.SetInsertPoint(entry);
    if (loop.count == 1 && !loop.listed) {
      for (const Effect &effect : effects)
        apply(effect);
      builder.CreateRetVoid();
      return;
    }
    std::vector<std::pair<Effect, Terms>> sums;
    for (const Effect &effect : effects)
      if (effect.kind == Effect::Kind::Add && effect.place->uniform)
        sums.emplace_back(effect, splitSum(effect.value, takesProducts()));

    llvm::BasicBlock *body = newBlock("body");
    builder.SetInsertPoint(body);
    llvm::PHINode *pass = carry(builder.getInt64(0));
    for (const auto &[effect, terms] : sums)
      for (const Term &term : terms)
        addAccumulator(term.statistic);
    Value *count =
        loop.listed ? static_cast<Value *>(function.getArg(3)) : builder.getInt64(loop.count);
    locate(pass);
    for (const Effect &effect : effects)
      if (effect.kind == Effect::Kind::Store || !effect.place->uniform)
        apply(effect);
    for (Accumulator &accumulator : accumulators)
      accumulate(accumulator);
    Value *next = builder.CreateNSWAdd(pass, builder.getInt64(lanes));
    llvm::BasicBlock *latch = builder.GetInsertBlock();
    pass->addIncoming(next, latch);
    for (const Accumulator &accumulator : accumulators) {
      accumulator.sum->addIncoming(accumulator.nextSum, latch);
      if (accumulator.product)
        accumulator.product->addIncoming(accumulator.nextProduct, latch);
    }
    llvm::BasicBlock *exit = newBlock("exit");
    builder.CreateCondBr(builder.CreateICmpSLT(next, count), body, exit);

    builder.SetInsertPoint(exit);
    for (const auto &[effect, terms] : sums)
      finishSum(effect, terms, count);
    builder.CreateRetVoid();
    builder.SetInsertPoint(entry);
    builder.CreateBr(body);
  }

private:
  /// The running sum of one statistic. That of a logarithm is the sum plus the log of the product.
  struct Accumulator {
    Expr statistic;
    llvm::PHINode *sum;
    llvm::PHINode *product = nullptr;
    Value *nextSum = nullptr;
    Value *nextProduct = nullptr;
    Value *total = nullptr;
  };

  [[nodiscard]] bool takesProducts() const { return !loop.listed && loop.count >= kWorthAProduct; }

  llvm::BasicBlock *newBlock(const char *name) {
    return llvm::BasicBlock::Create(function.getContext(), name, &function);
  }

  llvm::Type *widened(llvm::Type *type, int width) const {
    return width == 1 ? type : llvm::FixedVectorType::get(type, width);
  }
  Value *constant(double value, int width) {
    return llvm::ConstantFP::get(widened(builder.getDoubleTy(), width), value);
  }

  llvm::PHINode *carry(Value *initial) {
    llvm::PHINode *phi = builder.CreatePHI(initial->getType(), 2);
    phi->addIncoming(initial, entry);
    return phi;
  }

  /// Sets the first instance of this pass, and the lanes that are new.
  void locate(Value *pass) {
    position = instance = pass;
    if (loop.listed)
      instance = builder.CreateSExt(loadAt(builder.getInt32Ty(), function.getArg(1), pass, 1),
                                    builder.getInt64Ty());
    if (lanes == 1)
      return;
    instance = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, pass,
                                             builder.getInt64(loop.count - lanes));
    // The mask is read from a table whose first half is false: the further the overlap, the
    // earlier.
    std::vector<std::uint64_t> window(2 * lanes, ~std::uint64_t{0});
    std::fill_n(window.begin(), lanes, 0);
    llvm::Constant *contents = llvm::ConstantDataArray::get(function.getContext(), window);
    auto *table = new llvm::GlobalVariable(*function.getParent(), contents->getType(), true,
                                           llvm::GlobalValue::PrivateLinkage, contents, "window");
    live = loadAt(
        builder.getInt64Ty(), table,
        builder.CreateNSWAdd(builder.CreateNSWSub(instance, pass), builder.getInt64(lanes)), lanes);
  }

  Value *loadAt(llvm::Type *type, Value *base, Value *index, int width) {
    return builder.CreateAlignedLoad(widened(type, width),
                                     builder.CreateInBoundsGEP(type, base, index),
                                     llvm::Align(type->getPrimitiveSizeInBits() / 8));
  }

  Value *pointerTo(const void *data) {
    return llvm::ConstantExpr::getIntToPtr(builder.getInt64(reinterpret_cast<std::uintptr_t>(data)),
                                           builder.getPtrTy());
  }

  Value *plus(Value *index, std::int64_t offset) {
    return offset == 0 ? index : builder.CreateNSWAdd(index, builder.getInt64(offset));
  }

  /// The cell that `access` reads in one lane.
  Value *cellOf(const Expr &access, int lane) {
    Value *&known = cells[load(access[0], access[1], nullptr)].emplace(lane, nullptr).first->second;
    if (known && !access->uniform)
      return known;
    const Expr &base = access[0];
    Value *cell = nullptr;
    if (base.is(Op::Constant))
      cell = builder.getInt64(base.wholeAt(0));
    else if (base.is(Op::Owner))
      cell = builder.CreateSExt(loadAt(builder.getInt32Ty(), function.getArg(2), position, 1),
                                builder.getInt64Ty());
    else if (const Column &column = *columns.emplace_back(base)->column;
             column.layout == Column::Layout::Whole)
      cell = builder.CreateSExt(
          loadAt(builder.getInt32Ty(), pointerTo(column.wholes.data()), plus(instance, lane), 1),
          builder.getInt64Ty());
    else
      cell = plus(builder.CreateNSWMul(instance,
                                       builder.getInt64(static_cast<std::int64_t>(column.stride))),
                  static_cast<std::int64_t>(column.first + lane * column.stride));
    if (!access[1].is(0))
      cell = builder.CreateNSWAdd(
          cell, builder.CreateFPToSI(inLane(number(access[1]), lane), builder.getInt64Ty()));
    return known = cell;
  }

  Value *inLane(Value *value, int lane) {
    return lanesOf(value) == 1 ? value : builder.CreateExtractElement(value, lane);
  }

  [[nodiscard]] bool isContiguous(const Expr &access) const {
    const Column *column = access[0]->column.get();
    return lanes == 1 || access->uniform ||
           (access[1].is(0) && column->layout == Column::Layout::Affine && column->stride == 1);
  }

  Value *emitLoad(const Expr &access) {
    Value *memory = function.getArg(0);
    if (isContiguous(access))
      return loadAt(builder.getDoubleTy(), memory, cellOf(access, 0), access->uniform ? 1 : lanes);
    Value *vector = llvm::PoisonValue::get(widened(builder.getDoubleTy(), lanes));
    for (int lane = 0; lane < lanes; ++lane)
      vector = builder.CreateInsertElement(
          vector, loadAt(builder.getDoubleTy(), memory, cellOf(access, lane), 1), lane);
    return vector;
  }

  Value *emitColumn(const Column &column) {
    llvm::Type *type = widened(builder.getDoubleTy(), lanes);
    if (column.layout == Column::Layout::Real)
      return loadAt(builder.getDoubleTy(), pointerTo(column.reals.data()), instance, lanes);
    if (column.layout == Column::Layout::Whole)
      return builder.CreateSIToFP(
          loadAt(builder.getInt32Ty(), pointerTo(column.wholes.data()), instance, lanes), type);
    std::vector<double> firsts;
    for (int lane = 0; lane < lanes; ++lane)
      firsts.push_back(column[lane]);
    Value *steps = builder.CreateFMul(builder.CreateSIToFP(instance, builder.getDoubleTy()),
                                      constant(column.stride, 1));
    return lanes == 1
               ? builder.CreateFAdd(steps, constant(column.first, 1))
               : builder.CreateFAdd(builder.CreateVectorSplat(lanes, steps),
                                    llvm::ConstantDataVector::get(function.getContext(), firsts));
  }

  /// A scalar, computed before the loop, if `expr` is the same at all instances; otherwise a
  /// vector.
  Value *value(const Expr &expr) {
    if (const auto found = values.find(expr); found != values.end())
      return found->second;
    std::optional<llvm::IRBuilderBase::InsertPointGuard> guard;
    if (expr->uniform) {
      guard.emplace(builder);
      builder.SetInsertPoint(entry);
    }
    Value *result = nullptr;
    if (expr.is(Op::Constant)) {
      result = constant(expr->constant, 1);
    } else if (expr.is(Op::Column)) {
      result = emitColumn(*columns.emplace_back(expr)->column);
    } else if (expr.is(Op::Load)) {
      result = emitLoad(expr);
    } else {
      std::vector<Value *> operands;
      for (const Expr &operand : expr->operands)
        operands.push_back(expr->uniform ? value(operand) : vector(operand));
      result = arithmetic.emit(expr, std::move(operands));
    }
    return values[expr] = result;
  }

  Value *number(const Expr &expr) { return arithmetic.number(value(expr)); }

  Value *vector(const Expr &expr) {
    Value *result = value(expr);
    if (lanesOf(result) == lanes)
      return result;
    Value *&splat = splats[expr];
    const llvm::IRBuilderBase::InsertPointGuard guard(builder);
    builder.SetInsertPoint(entry);
    return splat ? splat : splat = builder.CreateVectorSplat(lanes, result);
  }

  Value *maskOut(Value *vector) {
    if (!live)
      return vector;
    return builder.CreateBitCast(
        builder.CreateAnd(builder.CreateBitCast(vector, live->getType()), live), vector->getType());
  }

  /// Zero in the repeated lanes. Multiples of one value by data share its mask.
  Value *masked(const Expr &expr) {
    if (const auto found = maskedValues.find(expr); found != maskedValues.end())
      return found->second;
    const bool multiple = expr.is(Op::Mul) && expr[0].isData() && expr->range.finite;
    Value *result = multiple ? builder.CreateFMul(vector(expr[0]), masked(expr[1]))
                             : maskOut(arithmetic.number(vector(expr)));
    return maskedValues[expr] = result;
  }

  void write(const Effect &effect, Value *cell, Value *update) {
    Value *memory = function.getArg(0);
    cell = plus(cell, effect.shift);
    if (effect.kind == Effect::Kind::Add)
      update =
          builder.CreateFAdd(loadAt(builder.getDoubleTy(), memory, cell, lanesOf(update)), update);
    builder.CreateAlignedStore(
        update, builder.CreateInBoundsGEP(builder.getDoubleTy(), memory, cell), llvm::Align(8));
  }

  void apply(const Effect &effect) {
    Value *update = effect.kind == Effect::Kind::Add ? masked(effect.value)
                                                     : arithmetic.number(vector(effect.value));
    if (isContiguous(effect.place))
      write(effect, cellOf(effect.place, 0), update);
    else
      for (int lane = 0; lane < lanes; ++lane)
        write(effect, cellOf(effect.place, lane), inLane(update, lane));
  }

  void addAccumulator(const Expr &statistic) {
    if (statistic.is(1) || std::ranges::count(accumulators, statistic, &Accumulator::statistic) > 0)
      return;
    const bool product = takesProducts() && (statistic.is(Op::Log) || statistic.is(Op::Log1p));
    const int width = std::min(lanes, unit.lanes);
    accumulators.push_back(
        {statistic, carry(constant(0, width)), product ? carry(constant(1, width)) : nullptr});
  }

  /// Combines `start` with each register's worth of `vector`.
  Value *fold(llvm::Instruction::BinaryOps op, Value *start, Value *vector) {
    for (int first = 0; first < lanesOf(vector); first += lanesOf(start))
      start = builder.CreateBinOp(op, start, arithmetic.slice(vector, first, lanesOf(start)));
    return start;
  }

  void accumulate(Accumulator &accumulator) {
    if (accumulator.product)
      multiplyIn(accumulator);
    else
      accumulator.nextSum =
          fold(llvm::Instruction::FAdd, accumulator.sum, masked(accumulator.statistic));
  }

  /// Logarithms are taken only when the product nears the ends of the range of doubles, or when a
  /// factor is not positive.
  void multiplyIn(Accumulator &accumulator) {
    constexpr double kLimit = 1e100;
    const Expr &statistic = accumulator.statistic;
    const int width = lanesOf(accumulator.sum);
    Value *factor = builder.CreateFAdd(masked(statistic[0]), constant(1, lanes));
    if (statistic.is(Op::Log))
      factor = live ? builder.CreateSelect(builder.CreateIsNeg(live), number(statistic[0]),
                                           constant(1, lanes))
                    : number(statistic[0]);
    Value *product = accumulator.product;
    Value *safe = llvm::ConstantInt::getTrue(widened(builder.getInt1Ty(), width));
    for (int first = 0; first < lanes; first += width) {
      product = builder.CreateFMul(product, arithmetic.slice(factor, first, width));
      if (statistic->range.lower < 0)
        safe = builder.CreateAnd(builder.CreateFCmpOGT(product, constant(1 / kLimit, width)), safe);
    }
    safe = builder.CreateAnd(builder.CreateFCmpOLT(product, constant(kLimit, width)), safe);
    llvm::BasicBlock *before = builder.GetInsertBlock();
    llvm::BasicBlock *flush = newBlock("flush");
    llvm::BasicBlock *after = newBlock("flushed");
    builder.CreateCondBr(width > 1 ? builder.CreateAndReduce(safe) : safe, after, flush,
                         llvm::MDBuilder(function.getContext()).createLikelyBranchWeights());
    builder.SetInsertPoint(flush);
    Value *sum =
        fold(llvm::Instruction::FAdd,
             builder.CreateFAdd(accumulator.sum, arithmetic.call(Op::Log, {accumulator.product})),
             arithmetic.call(Op::Log, {factor}));
    builder.CreateBr(after);
    builder.SetInsertPoint(after);
    const auto merge = [&](Value *usual, Value *flushed) {
      llvm::PHINode *phi = builder.CreatePHI(usual->getType(), 2);
      phi->addIncoming(usual, before);
      phi->addIncoming(flushed, flush);
      return phi;
    };
    accumulator.nextSum = merge(accumulator.sum, sum);
    accumulator.nextProduct = merge(product, constant(1, width));
  }

  Value *totalOf(Accumulator &accumulator) {
    if (accumulator.total)
      return accumulator.total;
    Value *sum = accumulator.nextSum;
    if (accumulator.product)
      sum = builder.CreateFAdd(sum, arithmetic.call(Op::Log, {accumulator.nextProduct}));
    for (int half = lanesOf(sum) / 2; half > 1; half /= 2)
      sum = builder.CreateFAdd(arithmetic.slice(sum, 0, half), arithmetic.slice(sum, half, half));
    return accumulator.total =
               lanesOf(sum) == 1 ? sum : builder.CreateFAdd(inLane(sum, 0), inLane(sum, 1));
  }

  void finishSum(const Effect &effect, const Terms &terms, Value *count) {
    Value *sum = constant(0, 1);
    for (const auto &[coefficient, statistic] : terms) {
      Value *total =
          statistic.is(1)
              ? builder.CreateSIToFP(count, builder.getDoubleTy())
              : totalOf(*std::ranges::find(accumulators, statistic, &Accumulator::statistic));
      sum = builder.CreateFAdd(
          sum, arithmetic.zeroSafeProduct(number(coefficient), total,
                                          !coefficient->range.nonzero() && !statistic->range.finite,
                                          !coefficient->range.finite));
    }
    write(effect, cellOf(effect.place, 0), sum);
  }

  llvm::Function &function;
  const Loop &loop;
  VectorUnit unit;
  llvm::IRBuilder<> builder;
  Arithmetic arithmetic;
  std::vector<Effect> effects;
  int lanes = 1;
  llvm::BasicBlock *entry = nullptr;
  /// The place in the caller's list, and the instance there or in the first lane.
  Value *position = nullptr;
  Value *instance = nullptr;
  /// All bits set in each lane that no earlier pass has seen.
  Value *live = nullptr;
  ExprMap<Value *> values;
  ExprMap<Value *> splats;
  ExprMap<Value *> maskedValues;
  ExprMap<std::map<int, Value *>> cells;
  std::vector<Accumulator> accumulators;
};

} // namespace

std::vector<Expr> emitLoop(llvm::Module &module, const std::string &name, const Loop &loop,
                           VectorUnit unit, Externals &externals) {
  llvm::LLVMContext &context = module.getContext();
  llvm::Type *pointer = llvm::PointerType::getUnqual(context);
  auto *type =
      llvm::FunctionType::get(llvm::Type::getVoidTy(context),
                              {pointer, pointer, pointer, llvm::Type::getInt64Ty(context)}, false);
  llvm::Function *function =
      llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  function->addFnAttr(llvm::Attribute::NoUnwind);
  function->addParamAttr(0, llvm::Attribute::NoAlias);
  for (const char *attribute : {"min-legal-vector-width", "prefer-vector-width"})
    function->addFnAttr(attribute, std::to_string(64 * unit.native));
  LoopEmitter emitter(*function, loop, unit, externals);
  emitter.emit();
  return emitter.columns;
}

} // namespace lacewing
