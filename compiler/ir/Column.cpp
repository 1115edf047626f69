#include "compiler/ir/Column.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

namespace lacewing::ir {
namespace {

Range rangeOfValues(std::span<const double> values) {
  Range range = Range::none();
  bool missing = false;
  for (const double value : values) {
    range.lower = std::min(range.lower, value);
    range.upper = std::max(range.upper, value);
    missing |= std::isnan(value);
  }
  if (missing)
    return {};
  range.finite = std::isfinite(range.lower) && std::isfinite(range.upper);
  range.whole = std::ranges::all_of(values, [](double value) {
    return std::abs(value) >= 0x1p52 ||
           value == static_cast<double>(static_cast<std::int64_t>(value));
  });
  return range;
}

} // namespace

Column::Column(std::int64_t count, double start, double step)
    : size(count), range(Range::of(start).hull(Range::of(start + step * (count - 1.0)))),
      first(start), stride(step) {}

Column::Column(AlignedValues values) : size(std::ssize(values)), range(rangeOfValues(values)) {
  constexpr double kLargest = std::numeric_limits<std::int32_t>::max();
  if (!range.whole || range.lower < -kLargest || range.upper > kLargest) {
    layout = Layout::Real;
    reals = std::move(values);
    return;
  }
  const double step = size > 1 ? values[1] - values[0] : 0;
  if (std::ranges::adjacent_find(values, [&](double a, double b) { return b - a != step; }) ==
      values.end()) {
    first = values[0];
    stride = step;
    return;
  }
  layout = Layout::Whole;
  wholes.assign(values.begin(), values.end());
}

std::size_t Column::hash() const {
  constexpr std::int64_t kSamples = 64;
  auto hash = static_cast<std::uint64_t>(size);
  for (std::int64_t k = 0; k < size; k += size / kSamples + 1)
    hash =
        (std::rotl(hash, 23) ^ std::bit_cast<std::uint64_t>((*this)[k] + 0.0)) * 0x9E3779B97F4A7C15;
  return hash;
}

bool Column::operator==(const Column &other) const {
  return layout == other.layout && size == other.size && first == other.first &&
         stride == other.stride && wholes == other.wholes &&
         (reals.empty() ||
          std::memcmp(reals.data(), other.reals.data(), reals.size() * sizeof(double)) == 0);
}

} // namespace lacewing::ir
