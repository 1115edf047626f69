#pragma once
#include <functional>
#include <vector>

/// A log density along one line, for finding what moves near its mode would not.
namespace lacewing::runtime {

struct Knot {
  double offset = 0;
  /// The log density, less that at offset zero.
  double height = 0;
};
/// In the order of the offsets.
using Transect = std::vector<Knot>;
using Heights = std::function<double(double offset)>;

/// From zero to `first`, and on to each offset that `next` gives until it is no further out.
[[nodiscard]] Transect walkOut(const Heights &heights, double first,
                               const std::function<double(const Transect &)> &next);
/// The same at offsets that grow by `ratio`, up to `end`.
[[nodiscard]] Transect walkOut(const Heights &heights, double first, double ratio, double end);

/// The offset at the top of each stretch that rises by more than `least` at each step.
[[nodiscard]] std::vector<double> findRises(const Transect &transect, double least);

/// The power of the offset as which the density changes between two knots. It is near zero on a
/// plateau, and under -1 in a tail.
[[nodiscard]] double powerBetween(const Knot &near, const Knot &far);

/// Bisects the steep stretches that lie near the top or beside a peak, which finds the height of a
/// narrow peak, and one that hides at the edge of a plateau.
void refine(Transect &transect, const Heights &heights);

} // namespace lacewing::runtime
