#include "compiler/codegen/LoopEmitter.h"

#include "compiler/codegen/Accumulator.h"
#include "compiler/codegen/Passes.h"

#include <llvm/IR/Module.h>

#include <algorithm>
#include <bit>

namespace lacewing {
namespace {

using namespace ir;
using llvm::Value;

/// From this many instances on, a loop is worth more code.
constexpr std::int64_t kLong = 500;
constexpr std::int64_t kWorthAProduct = 16;
/// A tile's part of the columns stays in the first-level cache from one pass to the next.
constexpr std::size_t kTileValues = 2048;
constexpr std::int64_t kShortestTile = 128;
/// More than one hides latency.
constexpr int kVectorsInAPass = 2;

class LoopEmitter {
public:
  LoopEmitter(llvm::Function &kernel, const OrderedLoop &source, VectorUnit vectors,
              Externals &externals)
      : function(kernel), loop(source.loop), tiled(source.blocked), unit(vectors),
        builder(kernel.getContext()),
        arithmetic(builder, vectors.native, loop.count >= kLong, externals),
        evaluator(kernel, builder, arithmetic, strides()),
        products(!loop.listed && loop.count >= kWorthAProduct) {
    llvm::FastMathFlags flags;
    flags.setAllowContract();
    flags.setNoSignedZeros();
    builder.setFastMathFlags(flags);
  }

  std::vector<Expr> emit() {
    llvm::BasicBlock *entry = newBlock("entry");
    llvm::BasicBlock *start = newBlock("start");
    builder.SetInsertPoint(start);
    const Pass whole = wholePass(loop, products);
    Value *zero = builder.getInt64(0);
    if (loop.listed)
      emitPass(whole, zero, function.getArg(3), 1);
    else if (loop.count >= kLong)
      emitTiles(whole);
    else if (loop.count > 1)
      emitPass(whole, zero, builder.getInt64(loop.count),
               loop.count >= 2 * unit.lanes ? unit.lanes : 1);
    else
      for (const Effect &effect : whole.effects)
        evaluator.apply(effect);
    builder.CreateRetVoid();
    builder.SetInsertPoint(entry);
    builder.CreateBr(start);
    return std::move(evaluator.columns);
  }

private:
  /// Only tiles start each vector at a multiple of its length.
  [[nodiscard]] StrideFinder strides() const {
    return [this, known = std::make_shared<ExprMap<Stride>>()](const Expr &access) {
      if (tiled == 0 || !access[1]->uniform || !access[0]->column)
        return isContiguous(access) ? Stride::Next : Stride::Scattered;
      if (!known->contains(access[0]))
        known->emplace(access[0], strideOf(access[0], tiled, kVectorsInAPass * unit.lanes));
      return known->at(access[0]);
    };
  }

  llvm::BasicBlock *newBlock(const char *name) {
    return llvm::BasicBlock::Create(function.getContext(), name, &function);
  }

  /// Opens a loop that runs at least once, and returns its counter.
  llvm::PHINode *openLoop() {
    llvm::BasicBlock *preheader = builder.GetInsertBlock();
    llvm::BasicBlock *body = newBlock("body");
    builder.CreateBr(body);
    builder.SetInsertPoint(body);
    llvm::PHINode *counter = builder.CreatePHI(builder.getInt64Ty(), 2);
    counter->addIncoming(builder.getInt64(0), preheader);
    return counter;
  }

  void closeLoop(llvm::PHINode *counter, std::int64_t step, Value *end) {
    Value *next = builder.CreateNSWAdd(counter, builder.getInt64(step));
    counter->addIncoming(next, builder.GetInsertBlock());
    llvm::BasicBlock *exit = newBlock("exit");
    builder.CreateCondBr(builder.CreateICmpSLT(next, end), counter->getParent(), exit);
    builder.SetInsertPoint(exit);
  }

  void emitTiles(const Pass &whole) {
    const int lanes = kVectorsInAPass * unit.lanes;
    tile = std::max<std::int64_t>(
        kShortestTile,
        std::bit_floor(kTileValues / (nodesOf(loop.roots(), Op::Column).size() + 1)));

    llvm::PHINode *first = openLoop();
    Value *size =
        builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, builder.getInt64(tile),
                                      builder.CreateNSWSub(builder.getInt64(tiled), first));
    for (const Pass &pass : cutIntoPasses(whole, evaluator.strideOf))
      emitPass(pass, first, size, lanes);
    closeLoop(first, tile, builder.getInt64(tiled));
    evaluator.forgetBuffers();
    products = false;
    if (tiled < loop.count)
      emitPass(whole, builder.getInt64(tiled), builder.getInt64(loop.count - tiled), 1);
  }

  Evaluator::Position locate(Value *first, Value *offset, int lanes) {
    if (loop.listed)
      return {
          1,
          builder.CreateSExt(evaluator.loadAt(builder.getInt32Ty(), function.getArg(1), offset, 1),
                             builder.getInt64Ty()),
          offset};
    if (lanes == 1 || loop.count >= kLong)
      return {lanes, builder.CreateNSWAdd(first, offset), offset};
    Value *instance = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, offset,
                                                    builder.getInt64(loop.count - lanes));
    // The mask is read from a table whose first half is false: the further the overlap, the
    // earlier.
    std::vector<std::uint64_t> window(2 * lanes, ~std::uint64_t{0});
    std::fill_n(window.begin(), lanes, 0);
    llvm::Constant *contents = llvm::ConstantDataArray::get(function.getContext(), window);
    auto *table = new llvm::GlobalVariable(*function.getParent(), contents->getType(), true,
                                           llvm::GlobalValue::PrivateLinkage, contents, "window");
    Value *place =
        builder.CreateNSWAdd(builder.CreateNSWSub(instance, offset), builder.getInt64(lanes));
    return {lanes, instance, offset, evaluator.loadAt(builder.getInt64Ty(), table, place, lanes)};
  }

  Value *newBuffer() {
    const llvm::IRBuilderBase::InsertPointGuard guard(builder);
    builder.SetInsertPoint(&function.getEntryBlock());
    llvm::AllocaInst *buffer =
        builder.CreateAlloca(llvm::ArrayType::get(builder.getDoubleTy(), tile));
    buffer->setAlignment(llvm::Align(64));
    return buffer;
  }

  /// Runs `pass` on `count` instances from `first`.
  void emitPass(const Pass &pass, Value *first, Value *count, int lanes) {
    llvm::BasicBlock *preheader = builder.GetInsertBlock();
    llvm::PHINode *offset = openLoop();
    std::vector<Accumulator> accumulators;
    const auto accumulatorOf = [&](const Expr &statistic) {
      return std::ranges::find(accumulators, statistic, &Accumulator::statistic);
    };
    for (const Pass::Sum &sum : pass.sums)
      for (const auto &[coefficient, statistic] : sum.terms)
        if (!statistic.is(1) && accumulatorOf(statistic) == accumulators.end())
          accumulators.emplace_back(builder, arithmetic, evaluator, statistic,
                                    products && isLogarithm(statistic), std::min(lanes, unit.lanes),
                                    preheader);
    const Evaluator::Position position = locate(first, offset, lanes);
    evaluator.moveTo(position);
    if (pass.kept)
      evaluator.keep(*pass.kept, newBuffer());
    for (const Effect &effect : pass.effects)
      evaluator.apply(effect);
    for (Accumulator &accumulator : accumulators)
      accumulator.add(position.live);
    for (const Accumulator &accumulator : accumulators)
      accumulator.closeLoop(builder.GetInsertBlock());
    closeLoop(offset, lanes, count);

    for (const Pass::Sum &sum : pass.sums) {
      Value *total = evaluator.constant(0, 1);
      for (const auto &[coefficient, statistic] : sum.terms) {
        Value *part = statistic.is(1) ? builder.CreateSIToFP(count, builder.getDoubleTy())
                                      : accumulatorOf(statistic)->total();
        total = builder.CreateFAdd(
            total,
            arithmetic.zeroSafeProduct(evaluator.scalar(coefficient), part,
                                       !coefficient->range.nonzero() && !statistic->range.finite,
                                       !coefficient->range.finite));
      }
      evaluator.applyOnce(sum.effect, total);
    }
  }

  llvm::Function &function;
  const Loop &loop;
  /// The instances that run in tiles.
  std::int64_t tiled;
  VectorUnit unit;
  llvm::IRBuilder<> builder;
  Arithmetic arithmetic;
  Evaluator evaluator;
  bool products;
  std::int64_t tile = 0;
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
  const OrderedLoop ordered = !loop.listed && loop.count >= kLong
                                  ? orderRows(loop, kVectorsInAPass * unit.lanes)
                                  : OrderedLoop{loop};
  return LoopEmitter(*function, ordered, unit, externals).emit();
}

} // namespace lacewing
