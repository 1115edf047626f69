#include "compiler/bind/Tensor.h"

#include <algorithm>

namespace lacewing::bind {

Tensor::Tensor(const std::vector<Expr> &shape, std::function<Expr(Position)> rule) {
  std::ranges::copy_if(shape, std::back_inserter(extents), [](const Expr &e) { return !e.is(1); });
  at = [shape, rule = std::move(rule)](Position position) {
    std::vector<Expr> full;
    std::size_t next = 0;
    for (const Expr &extent : shape)
      full.push_back(extent.is(1) ? 0.0 : position[next++]);
    return rule(full);
  };
}

Expr Tensor::size() const {
  Expr product = 1.0;
  for (const Expr &extent : extents)
    product = product * extent;
  return product;
}

Expr Tensor::broadcast(Position position) const {
  std::vector<Expr> own(position.begin(), position.end());
  own.resize(rank());
  return at(own);
}

Expr Tensor::flat(Expr offset) const {
  std::vector<Expr> position;
  for (std::size_t axis = 0; axis + 1 < rank(); ++axis) {
    const Expr rest = floor(offset / extents[axis]);
    position.push_back(offset - rest * extents[axis]);
    offset = rest;
  }
  if (rank() > 0)
    position.push_back(offset);
  return at(position);
}

Tensor Tensor::padded(std::size_t rank) const {
  Tensor result = *this;
  result.extents.resize(rank, 1.0);
  result.at = [rule = at, used = this->rank()](Position p) { return rule(p.first(used)); };
  return result;
}

Tensor elementwise(std::vector<Tensor> operands, std::function<Expr(std::vector<Expr>)> rule) {
  const std::vector<Expr> shape = std::ranges::max_element(operands, {}, &Tensor::rank)->extents;
  const Tensor lazy(shape, [operands = std::move(operands), rule = std::move(rule)](auto position) {
    std::vector<Expr> elements;
    for (const Tensor &operand : operands)
      elements.push_back(operand.broadcast(position));
    return rule(std::move(elements));
  });
  return shape.empty() ? Tensor(lazy.scalar()) : lazy;
}

} // namespace lacewing::bind
