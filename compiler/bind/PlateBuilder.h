#pragma once
#include "compiler/bind/Resolve.h"
#include "compiler/bind/Tensor.h"

namespace lacewing::bind {

/// The elements of a tensor at each instance, as the instances of a larger domain.
struct Spread : Extension {
  std::vector<Expr> position;
};

/// Makes the plates of one relation, and answers questions about shapes over its instances.
struct PlateBuilder {
  Store &store;
  int origin;
  Domain domain;

  /// The values of `expr`, which must not depend on unknowns.
  [[nodiscard]] Expr known(const Expr &expr, const SourceRange &range) const;
  /// The same, and they must be whole numbers.
  [[nodiscard]] Expr knownWhole(const Expr &expr, const SourceRange &range) const;
  /// An unbound expression that stands for the known `values`: a constant, or a new axis.
  [[nodiscard]] Expr remember(const Expr &values);

  /// Throws InputError unless the shapes are the same at every instance.
  void checkShapes(const std::vector<Expr> &a, const std::vector<Expr> &b,
                   const SourceRange &range) const;
  /// "a scalar", "a vector of 3", "a 2 by 3 matrix"
  [[nodiscard]] std::string describeShape(const std::vector<Expr> &extents,
                                          std::int64_t instance = 0) const;

  /// Only a loop may be empty: anything else throws InputError.
  [[nodiscard]] Spread spread(const std::vector<Expr> &extents, bool isLoop = false) const;

  /// Computes elements of `array`. Those that depend on data alone become data; `plates` get the
  /// rest.
  void compute(const Domain &over, int array, const Expr &offset, const Expr &value,
               std::vector<ir::Computation> &plates) const;
  /// Adds to `plates` the assignment of `value` to `target`, a tensor of reads, even where it is
  /// known.
  void assign(const Tensor &target, const Tensor &value,
              std::vector<ir::Computation> &plates) const;

  [[nodiscard]] const SourceRange &range() const { return store.program.origins[origin].range; }
};

} // namespace lacewing::bind
