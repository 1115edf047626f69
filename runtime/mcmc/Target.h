#pragma once
#include <cstddef>
#include <span>

namespace lacewing::runtime {

class Archive;

/// A differentiable log density on an unconstrained space.
class Target {
public:
  virtual ~Target() = default;
  [[nodiscard]] virtual std::size_t dimension() const = 0;
  /// Returns the log density up to a constant and fills its gradient. A position with no density
  /// gives minus infinity or NaN, and then the gradient means nothing.
  virtual double evaluate(std::span<const double> position, std::span<double> gradient) = 0;
};

} // namespace lacewing::runtime
