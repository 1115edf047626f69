#pragma once
#include "compiler/ir/Range.h"

#include <boost/align/aligned_allocator.hpp>

#include <vector>

namespace lacewing::ir {

/// Starts on a cache line, so that no vector load straddles two.
using AlignedValues = std::vector<double, boost::alignment::aligned_allocator<double, 64>>;

/// One known value for each instance of a plate, in the most compact of three layouts.
class Column {
public:
  enum class Layout : std::uint8_t {
    Affine, ///< first + stride * instance, in whole numbers
    Whole,  ///< a table of 32-bit integers
    Real,
  };

  explicit Column(AlignedValues values);
  Column(std::int64_t count, double start, double step);

  [[nodiscard]] double operator[](std::int64_t instance) const {
    if (layout == Layout::Affine)
      return first + stride * static_cast<double>(instance);
    return layout == Layout::Whole ? wholes[instance] : reals[instance];
  }

  [[nodiscard]] std::size_t hash() const;
  bool operator==(const Column &other) const;

  Layout layout = Layout::Affine;
  std::int64_t size;
  Range range;
  double first = 0;
  double stride = 0;
  std::vector<std::int32_t> wholes;
  AlignedValues reals;
};

} // namespace lacewing::ir
