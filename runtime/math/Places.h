#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// A fixed list of indices p, for gathering and scattering. Stretches that repeat one index or
/// count upwards are found once, and then run as vector loops.
class Places {
public:
  Places() = default;
  explicit Places(std::span<const std::int32_t> indices);
  /// One index, `count` times.
  Places(std::int32_t index, std::int32_t count);

  /// y[k] = x[p[k]]
  void gather(double *y, const double *x) const;
  /// y[k] += factor a[k] x[p[k]]
  void gatherProducts(double *y, double factor, const double *a, const double *x) const;
  /// x[p[k]] += factor a[k]
  void scatter(double *x, double factor, const double *a) const;
  /// x[p[k]] += factor a[k] b[k]
  void scatterProducts(double *x, double factor, const double *a, const double *b) const;

  /// Of one of those, in nanoseconds.
  [[nodiscard]] double work() const;

private:
  struct Stretch {
    enum class Kind { Repeated, Consecutive, Listed } kind;
    std::int32_t begin;
    std::int32_t count;
    /// The first index, or its place in `listed`.
    std::int32_t first;
  };
  template <class Take>
  void visit(const double *x, Take take) const;
  template <class Term>
  void add(double *x, double factor, Term term) const;

  std::vector<Stretch> stretches;
  std::vector<std::int32_t> listed;
};

} // namespace lacewing::runtime
