#include "compiler/codegen/Arithmetic.h"

#include <dlfcn.h>
#include <llvm/Analysis/VectorUtils.h>

#include <numbers>

namespace lacewing {
namespace {

using ir::Expr;
using ir::Op;
using llvm::Value;

Value *constantLike(const Value *shape, double value) {
  return llvm::ConstantFP::get(shape->getType(), value);
}

/// The symbol of a function of glibc's libmvec, by the x86-64 vector function ABI.
std::string vectorSymbol(const ir::OpInfo &info, int lanes) {
  const char *variant = lanes == 8 ? "eN8" : (lanes == 4 ? "dN4" : "bN2");
  return std::string("_ZGV") + variant + std::string(info.arity, 'v') + "_" +
         std::string(info.vectorName);
}

const void *findVectorFunction(const std::string &symbol) {
  static void *const library = dlopen("libmvec.so.1", RTLD_LAZY);
  return library ? dlsym(library, symbol.c_str()) : nullptr;
}

} // namespace

int lanesOf(const Value *value) {
  const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector ? static_cast<int>(vector->getNumElements()) : 1;
}

Value *Arithmetic::number(Value *value) {
  if (value->getType()->isFPOrFPVectorTy())
    return value;
  llvm::Type *type = value->getType()->getWithNewType(builder.getDoubleTy());
  return builder.CreateSelect(value, llvm::ConstantFP::get(type, 1),
                              llvm::ConstantFP::get(type, 0));
}

Value *Arithmetic::truth(Value *value) {
  return value->getType()->isFPOrFPVectorTy() ? builder.CreateFCmpUNE(value, constantLike(value, 0))
                                              : value;
}

Value *Arithmetic::slice(Value *vector, int first, int width) {
  return width == lanesOf(vector)
             ? vector
             : builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, width, 0));
}

Value *Arithmetic::sumOfLanes(Value *vector) {
  for (int half = lanesOf(vector) / 2; half > 1; half /= 2)
    vector = builder.CreateFAdd(slice(vector, 0, half), slice(vector, half, half));
  return lanesOf(vector) == 1
             ? vector
             : builder.CreateFAdd(builder.CreateExtractElement(vector, std::uint64_t{0}),
                                  builder.CreateExtractElement(vector, 1));
}

Value *Arithmetic::zeroSafeProduct(Value *a, Value *b, bool testA, bool testB) {
  Value *product = builder.CreateFMul(a, b);
  for (Value *factor : {testA ? a : nullptr, testB ? b : nullptr})
    if (factor)
      product = builder.CreateSelect(truth(factor), product, constantLike(product, 0));
  return product;
}

Value *Arithmetic::emit(const Expr &node, std::vector<Value *> operands) {
  const bool logical = node.is(Op::And) || node.is(Op::Or) || node.is(Op::Not);
  for (std::size_t k = 0; k < operands.size(); ++k)
    operands[k] =
        logical || (node.is(Op::Select) && k == 0) ? truth(operands[k]) : number(operands[k]);
  Value *a = operands[0];
  Value *b = operands.back();
  switch (node->op) {
  case Op::Add:
    return builder.CreateFAdd(a, b);
  case Op::Sub:
    return builder.CreateFSub(a, b);
  case Op::Mul:
    return zeroSafeProduct(a, b, !node[0]->range.nonzero() && !node[1]->range.finite,
                           !node[1]->range.nonzero() && !node[0]->range.finite);
  case Op::Div:
    return builder.CreateFDiv(a, b);
  case Op::Neg:
    return builder.CreateFNeg(a);
  case Op::Square:
    return builder.CreateFMul(a, a);
  case Op::Sqrt:
    return builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, a);
  case Op::Abs:
    return builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, a);
  case Op::Floor:
    return builder.CreateUnaryIntrinsic(llvm::Intrinsic::floor, a);
  case Op::Trunc:
    return builder.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, a);
  case Op::Min:
    return builder.CreateSelect(builder.CreateFCmpOLT(a, b), a, b);
  case Op::Max:
    return builder.CreateSelect(builder.CreateFCmpOGT(a, b), a, b);
  case Op::Subscript:
    return builder.CreateSelect(
        builder.CreateAnd(builder.CreateFCmpOGE(a, constantLike(a, 1)),
                          builder.CreateFCmpOLE(a, b)),
        builder.CreateFSub(builder.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, a),
                           constantLike(a, 1)),
        constantLike(a, 0));
  case Op::Less:
    return builder.CreateFCmpOLT(a, b);
  case Op::LessEqual:
    return builder.CreateFCmpOLE(a, b);
  case Op::Equal:
    return builder.CreateFCmpOEQ(a, b);
  case Op::And:
    return builder.CreateAnd(a, b);
  case Op::Or:
    return builder.CreateOr(a, b);
  case Op::Not:
    return builder.CreateNot(a);
  case Op::Select:
    return builder.CreateSelect(a, operands[1], b);
  default:
    if (inlineFunctions && lanesOf(a) > 1 && node.is(Op::Exp))
      return exponential(a, node[0]->range);
    if (inlineFunctions && lanesOf(a) > 1 && node.is(Op::Log1p) && node[0]->range.lower >= 0 &&
        node[0]->range.upper <= 1)
      return logOfOnePlusFraction(a);
    return call(node->op, operands);
  }
}

// exp x = 2^n exp r, with n the whole number nearest x / log 2. The polynomial interpolates exp r
// at Chebyshev points, to 2 ulp. At the clamps, the bits of 2^n are those of zero and of infinity.
Value *Arithmetic::exponential(Value *x, const ir::Range &range) {
  constexpr std::array kCoefficients{1.0,
                                     1.0000000000000067,
                                     0.5000000000000006,
                                     0.16666666666554336,
                                     0.041666666666573086,
                                     0.00833333338569173,
                                     0.0013888888932508548,
                                     0.00019841170240059446,
                                     2.4801504321690158e-05,
                                     2.7640193442207173e-06,
                                     2.7626367775723217e-07};
  constexpr double kLogTwoHigh = 0x1.62e42fefa38p-1;
  constexpr double kLogTwoLow = 0x1.ef35793c7673p-45;
  // Adding this rounds to a whole number, and leaves the biased exponent in the low bits.
  // Where x may be large, half of 2^n is formed, since the last finite results need n = 1024.
  const bool halved = range.upper > 700;
  const double rounder = 0x1.8p52 + (halved ? 1022 : 1023);
  const double least = halved ? -708.4 : -709;
  const double scale = halved ? 2 : 1;
  const auto constant = [&](double value) { return constantLike(x, value); };
  const auto multiplyAdd = [&](Value *a, Value *b, Value *c) {
    return builder.CreateFAdd(builder.CreateFMul(a, b), c);
  };
  x = builder.CreateSelect(builder.CreateFCmpOGT(constant(least), x), constant(least), x);
  if (range.upper > 0)
    x = builder.CreateSelect(builder.CreateFCmpOLT(constant(710.4), x), constant(710.4), x);
  Value *rounded = multiplyAdd(x, constant(std::numbers::log2e), constant(rounder));
  Value *n = builder.CreateFSub(rounded, constant(rounder));
  Value *r = multiplyAdd(n, constant(-kLogTwoLow), multiplyAdd(n, constant(-kLogTwoHigh), x));
  Value *bits = builder.CreateBitCast(rounded, x->getType()->getWithNewType(builder.getInt64Ty()));
  return builder.CreateFMul(polynomial(r, kCoefficients, scale),
                            builder.CreateBitCast(builder.CreateShl(bits, 52), x->getType()));
}

// log(1 + t) = 2 atanh s, with s = t / (2 + t) at most 1/3. The polynomial interpolates 2 atanh(s)
// / s at Chebyshev points in s².
Value *Arithmetic::logOfOnePlusFraction(Value *t) {
  constexpr std::array kCoefficients{2.0,
                                     0.6666666666668257,
                                     0.399999999952876,
                                     0.2857142911165716,
                                     0.22222190861346283,
                                     0.1818285980047391,
                                     0.15363676248891633,
                                     0.13591305485579894,
                                     0.09880789048764786,
                                     0.17780763826113302};
  Value *s = builder.CreateFDiv(t, builder.CreateFAdd(t, constantLike(t, 2)));
  return builder.CreateFMul(s, polynomial(builder.CreateFMul(s, s), kCoefficients, 1));
}

/// Even and odd powers run in two chains, to halve the latency.
Value *Arithmetic::polynomial(Value *x, std::span<const double> coefficients, double scale) {
  Value *squared = builder.CreateFMul(x, x);
  std::array<Value *, 2> chains{};
  for (std::size_t power = coefficients.size(); power-- > 0;) {
    Value *&chain = chains.at(power % 2);
    Value *coefficient = constantLike(x, scale * coefficients[power]);
    chain =
        chain ? builder.CreateFAdd(builder.CreateFMul(chain, squared), coefficient) : coefficient;
  }
  return builder.CreateFAdd(builder.CreateFMul(chains[1], x), chains[0]);
}

Value *Arithmetic::callExternal(const std::string &name, const void *address,
                                llvm::ArrayRef<Value *> operands) {
  externals.try_emplace(name, address);
  llvm::Type *type = operands[0]->getType();
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, llvm::FunctionType::get(type, std::vector(operands.size(), type), false));
  llvm::CallInst *result = builder.CreateCall(callee, operands);
  result->setDoesNotAccessMemory();
  result->setDoesNotThrow();
  return result;
}

Value *Arithmetic::call(Op op, llvm::ArrayRef<Value *> operands) {
  const ir::OpInfo &about = info(op);
  const int lanes = lanesOf(operands[0]);
  if (lanes == 1)
    return callExternal("lacewing." + std::string(about.name),
                        reinterpret_cast<const void *>(about.evaluate), operands);
  const std::string symbol = vectorSymbol(about, native);
  const void *function = about.vectorName.empty() ? nullptr : findVectorFunction(symbol);
  std::vector<Value *> parts;
  Value *result = llvm::PoisonValue::get(operands[0]->getType());
  for (int first = 0; first < lanes; first += function ? native : 1) {
    std::vector<Value *> arguments;
    for (Value *operand : operands)
      arguments.push_back(function ? slice(operand, first, native)
                                   : builder.CreateExtractElement(operand, first));
    if (function)
      parts.push_back(callExternal(symbol, function, arguments));
    else
      result = builder.CreateInsertElement(result, call(op, arguments), first);
  }
  if (!function)
    return result;
  return parts.size() == 1 ? parts[0] : llvm::concatenateVectors(builder, parts);
}

} // namespace lacewing
