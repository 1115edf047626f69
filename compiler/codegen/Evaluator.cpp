#include "compiler/codegen/Evaluator.h"

namespace lacewing {
namespace {

using namespace ir;
using llvm::Value;

llvm::Type *widened(llvm::Type *type, int lanes) {
  return lanes == 1 ? type : llvm::FixedVectorType::get(type, lanes);
}

} // namespace

void Evaluator::moveTo(const Position &next) {
  position = next;
  values.clear();
  maskedValues.clear();
  cells.clear();
}

Value *Evaluator::constant(double number, int lanes) {
  return llvm::ConstantFP::get(widened(builder.getDoubleTy(), lanes), number);
}

Value *Evaluator::loadAt(llvm::Type *type, Value *base, Value *index, int lanes) {
  return builder.CreateAlignedLoad(widened(type, lanes), builder.CreateGEP(type, base, index),
                                   llvm::Align(type->getPrimitiveSizeInBits() / 8));
}

void Evaluator::storeAt(Value *base, Value *index, Value *update) {
  builder.CreateAlignedStore(update, builder.CreateGEP(builder.getDoubleTy(), base, index),
                             llvm::Align(8));
}

Value *Evaluator::pointerTo(const void *data) {
  return llvm::ConstantExpr::getIntToPtr(builder.getInt64(reinterpret_cast<std::uintptr_t>(data)),
                                         builder.getPtrTy());
}

Value *Evaluator::plus(Value *index, std::int64_t offset) {
  return builder.CreateNSWAdd(index, builder.getInt64(offset));
}

Value *Evaluator::inLane(Value *vector, int lane) {
  return lanesOf(vector) == 1 ? vector : builder.CreateExtractElement(vector, lane);
}

Value *Evaluator::cellOf(const Expr &access, int lane) {
  const Expr &base = access[0];
  const Expr key = load(base, access[1], nullptr);
  if (const auto known = cells[key].find(lane); known != cells[key].end())
    return known->second;
  const auto fromTable = [&](Value *table, Value *index) {
    return builder.CreateSExt(loadAt(builder.getInt32Ty(), table, index, 1), builder.getInt64Ty());
  };
  Value *cell = nullptr;
  if (base.is(Op::Constant))
    cell = builder.getInt64(base.wholeAt(0));
  else if (base.is(Op::Owner))
    cell = fromTable(function.getArg(2), position.offset);
  else if (const Column &column = *columns.emplace_back(base)->column;
           column.layout == Column::Layout::Whole)
    cell = fromTable(pointerTo(column.wholes.data()), plus(position.instance, lane));
  else
    cell = plus(builder.CreateNSWMul(position.instance,
                                     builder.getInt64(static_cast<std::int64_t>(column.stride))),
                static_cast<std::int64_t>(column[lane]));
  if (!access[1].is(0)) {
    Value *offset = arithmetic.number(value(access[1]));
    const llvm::IRBuilderBase::InsertPoint here = builder.saveIP();
    if (access[1]->uniform)
      builder.SetInsertPoint(&function.getEntryBlock());
    offset = builder.CreateFPToSI(inLane(offset, lane), builder.getInt64Ty());
    builder.restoreIP(here);
    cell = builder.CreateNSWAdd(cell, offset);
  }
  return access->uniform ? cell : cells[key][lane] = cell;
}

bool Evaluator::isOneAccess(const Expr &access) const {
  return position.lanes == 1 || access->uniform || strideOf(access) == Stride::Next;
}

Value *Evaluator::emitLoad(const Expr &access) {
  Value *memory = function.getArg(0);
  if (isOneAccess(access))
    return loadAt(builder.getDoubleTy(), memory, cellOf(access, 0),
                  access->uniform ? 1 : position.lanes);
  if (strideOf(access) == Stride::Same)
    return builder.CreateVectorSplat(position.lanes,
                                     loadAt(builder.getDoubleTy(), memory, cellOf(access, 0), 1));
  // Scalar loads beat the gather instructions of current processors.
  Value *vector = llvm::PoisonValue::get(widened(builder.getDoubleTy(), position.lanes));
  for (int lane = 0; lane < position.lanes; ++lane)
    vector = builder.CreateInsertElement(
        vector, loadAt(builder.getDoubleTy(), memory, cellOf(access, lane), 1), lane);
  return vector;
}

Value *Evaluator::emitColumn(const Expr &expr) {
  const Column &column = *columns.emplace_back(expr)->column;
  const auto [lanes, instance, offset, live] = position;
  if (column.layout == Column::Layout::Real)
    return loadAt(builder.getDoubleTy(), pointerTo(column.reals.data()), instance, lanes);
  if (column.layout == Column::Layout::Whole)
    return builder.CreateSIToFP(
        loadAt(builder.getInt32Ty(), pointerTo(column.wholes.data()), instance, lanes),
        widened(builder.getDoubleTy(), lanes));
  Value *steps = builder.CreateFMul(builder.CreateSIToFP(instance, builder.getDoubleTy()),
                                    constant(column.stride, 1));
  if (lanes == 1)
    return builder.CreateFAdd(steps, constant(column.first, 1));
  std::vector<double> firsts;
  for (int lane = 0; lane < lanes; ++lane)
    firsts.push_back(column[lane]);
  return builder.CreateFAdd(builder.CreateVectorSplat(lanes, steps),
                            llvm::ConstantDataVector::get(function.getContext(), firsts));
}

Value *Evaluator::value(const Expr &expr) {
  ExprMap<Value *> &known = expr->uniform ? uniforms : values;
  if (const auto found = known.find(expr); found != known.end())
    return found->second;
  std::optional<llvm::IRBuilderBase::InsertPointGuard> guard;
  if (expr->uniform) {
    guard.emplace(builder);
    builder.SetInsertPoint(&function.getEntryBlock());
  }
  Value *result = nullptr;
  if (const auto buffer = buffers.find(expr); buffer != buffers.end()) {
    result = loadAt(builder.getDoubleTy(), buffer->second, position.offset, position.lanes);
  } else if (expr.isData()) {
    result = expr->uniform ? constant(expr->constant, 1) : emitColumn(expr);
  } else if (expr.is(Op::Load)) {
    result = emitLoad(expr);
  } else {
    std::vector<Value *> operands;
    for (const Expr &operand : expr->operands)
      operands.push_back(expr->uniform ? value(operand) : spread(operand));
    result = arithmetic.emit(expr, std::move(operands));
  }
  return known[expr] = result;
}

/// The backend lifts the splat out of the loop.
Value *Evaluator::spread(const Expr &expr) {
  Value *result = value(expr);
  return lanesOf(result) == position.lanes ? result
                                           : builder.CreateVectorSplat(position.lanes, result);
}

Value *Evaluator::masked(const Expr &expr) {
  if (!position.live)
    return vector(expr);
  if (const auto found = maskedValues.find(expr); found != maskedValues.end())
    return found->second;
  Value *result = nullptr;
  // Multiples of one value by data share its mask.
  if (expr.is(Op::Mul) && expr[0].isData() && expr->range.finite) {
    result = builder.CreateFMul(vector(expr[0]), masked(expr[1]));
  } else {
    Value *all = vector(expr);
    result = builder.CreateBitCast(
        builder.CreateAnd(builder.CreateBitCast(all, position.live->getType()), position.live),
        all->getType());
  }
  return maskedValues[expr] = result;
}

void Evaluator::write(const Effect &effect, Value *cell, Value *update) {
  Value *memory = function.getArg(0);
  cell = plus(cell, effect.shift);
  if (effect.kind == Effect::Kind::Add)
    update =
        builder.CreateFAdd(loadAt(builder.getDoubleTy(), memory, cell, lanesOf(update)), update);
  storeAt(memory, cell, update);
}

void Evaluator::apply(const Effect &effect) {
  Value *update = effect.kind == Effect::Kind::Add ? masked(effect.value) : vector(effect.value);
  if (isOneAccess(effect.place))
    write(effect, cellOf(effect.place, 0), update);
  else if (effect.kind == Effect::Kind::Add && strideOf(effect.place) == Stride::Same)
    write(effect, cellOf(effect.place, 0), arithmetic.sumOfLanes(update));
  else
    for (int lane = 0; lane < position.lanes; ++lane)
      write(effect, cellOf(effect.place, lane), inLane(update, lane));
}

void Evaluator::keep(const Expr &expr, Value *buffer) {
  storeAt(buffer, position.offset, vector(expr));
  buffers[expr] = buffer;
}

} // namespace lacewing
