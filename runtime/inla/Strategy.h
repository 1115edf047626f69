#pragma once

namespace lacewing::runtime {

/// How the marginals of the field are found, given the hyperparameters. All but the first are those
/// of Rue, Martino and Chopin (2009).
enum class Strategy {
  /// Expectation propagation, with a skewness.
  Propagation,
  /// The normal at the mode.
  Gaussian,
  /// That, with the third-order shift of its mean and a skewness.
  Simplified,
  /// A Laplace approximation of the rest of the field at several values of each element.
  Laplace,
};

} // namespace lacewing::runtime
