#include "compiler/codegen/Accumulator.h"

#include <llvm/IR/MDBuilder.h>

namespace lacewing {

using ir::Op;
using llvm::Value;

Accumulator::Accumulator(llvm::IRBuilder<> &emitter, Arithmetic &operations, Evaluator &values,
                         ir::Expr summand, bool asProduct, int lanes, llvm::BasicBlock *preheader)
    : statistic(std::move(summand)), builder(emitter), arithmetic(operations), evaluator(values),
      width(lanes) {
  const auto carry = [&](double initial) {
    Value *start = evaluator.constant(initial, width);
    llvm::PHINode *phi = builder.CreatePHI(start->getType(), 2);
    phi->addIncoming(start, preheader);
    return phi;
  };
  sum = carry(0);
  product = asProduct ? carry(1) : nullptr;
}

Value *Accumulator::addParts(Value *start, Value *vector) const {
  for (int first = 0; first < lanesOf(vector); first += width)
    start = builder.CreateFAdd(start, arithmetic.slice(vector, first, width));
  return start;
}

void Accumulator::add(Value *live) {
  if (product)
    multiplyIn(live);
  else
    nextSum = addParts(sum, evaluator.masked(statistic));
}

void Accumulator::multiplyIn(Value *live) {
  constexpr double kLimit = 1e100;
  Value *factor =
      statistic.is(Op::Log) ? evaluator.vector(statistic[0]) : evaluator.masked(statistic[0]);
  Value *one = evaluator.constant(1, lanesOf(factor));
  if (statistic.is(Op::Log1p))
    factor = builder.CreateFAdd(factor, one);
  else if (live)
    factor = builder.CreateSelect(builder.CreateIsNeg(live), factor, one);
  Value *running = product;
  std::vector<Value *> checks;
  for (int first = 0; first < lanesOf(factor); first += width) {
    running = builder.CreateFMul(running, arithmetic.slice(factor, first, width));
    if (statistic[0]->range.lower < (statistic.is(Op::Log) ? 1 : 0))
      checks.push_back(builder.CreateFCmpOGT(running, evaluator.constant(1 / kLimit, width)));
  }
  checks.push_back(builder.CreateFCmpOLT(running, evaluator.constant(kLimit, width)));
  Value *safe = builder.CreateAnd(checks);

  llvm::BasicBlock *before = builder.GetInsertBlock();
  auto *flush = llvm::BasicBlock::Create(builder.getContext(), "flush", before->getParent());
  auto *after = llvm::BasicBlock::Create(builder.getContext(), "flushed", before->getParent());
  builder.CreateCondBr(width > 1 ? builder.CreateAndReduce(safe) : safe, after, flush,
                       llvm::MDBuilder(builder.getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(flush);
  Value *flushed = addParts(addParts(sum, arithmetic.call(Op::Log, {product})),
                            arithmetic.call(Op::Log, {factor}));
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
  const auto merge = [&](Value *usual, Value *rare) {
    llvm::PHINode *phi = builder.CreatePHI(usual->getType(), 2);
    phi->addIncoming(usual, before);
    phi->addIncoming(rare, flush);
    return phi;
  };
  nextSum = merge(sum, flushed);
  nextProduct = merge(running, evaluator.constant(1, width));
}

void Accumulator::closeLoop(llvm::BasicBlock *latch) const {
  sum->addIncoming(nextSum, latch);
  if (product)
    product->addIncoming(nextProduct, latch);
}

Value *Accumulator::total() {
  if (result)
    return result;
  return result = arithmetic.sumOfLanes(
             product ? addParts(nextSum, arithmetic.call(Op::Log, {nextProduct})) : nextSum);
}

} // namespace lacewing
