#include "runtime/math/Places.h"

#include "runtime/math/Lanes.h"

namespace lacewing::runtime {

Places::Places(std::span<const std::int32_t> indices) {
  constexpr std::int32_t kShortestRun = 16;
  const auto size = static_cast<std::int32_t>(indices.size());
  for (std::int32_t begin = 0, end = 0; begin < size; begin = end) {
    const std::int32_t step = begin + 1 < size && indices[begin + 1] != indices[begin] ? 1 : 0;
    end = begin + 1;
    while (end < size && indices[end] == indices[end - 1] + step)
      ++end;
    if (end - begin >= kShortestRun || end - begin == size) {
      stretches.push_back({step == 0 ? Stretch::Kind::Repeated : Stretch::Kind::Consecutive, begin,
                           end - begin, indices[begin]});
      continue;
    }
    if (stretches.empty() || stretches.back().kind != Stretch::Kind::Listed)
      stretches.push_back({Stretch::Kind::Listed, begin, 0, std::int32_t(listed.size())});
    stretches.back().count += end - begin;
    for (std::int32_t k = begin; k < end; ++k)
      listed.push_back(indices[k]);
  }
}

Places::Places(std::int32_t index, std::int32_t count)
    : stretches{{Stretch::Kind::Repeated, 0, count, index}} {}

double Places::work() const {
  double total = 0;
  for (const Stretch &stretch : stretches)
    total += 4 + stretch.count * (stretch.kind == Stretch::Kind::Listed ? 0.6 : 0.15);
  return total;
}

/// Calls take(k, x[p[k]]), on a double or on Lanes.
template <class Take>
LACEWING_INLINE void Places::visit(const double *x, Take take) const {
  for (const auto [kind, begin, count, first] : stretches) {
    const std::ptrdiff_t whole = count & -4;
    std::ptrdiff_t k = 0;
    if (kind == Stretch::Kind::Repeated) {
      const double value = x[first];
      for (; k < whole; k += 4)
        take(begin + k, Lanes{value, value, value, value});
      for (; k < count; ++k)
        take(begin + k, value);
    } else if (kind == Stretch::Kind::Consecutive) {
      for (; k < whole; k += 4) {
        const Lanes values = lanesAt(x + first + k);
        take(begin + k, values);
      }
      for (; k < count; ++k)
        take(begin + k, x[first + k]);
    } else {
      const std::int32_t *p = &listed[first];
      for (; k < whole; k += 4)
        take(begin + k, Lanes{x[p[k]], x[p[k + 1]], x[p[k + 2]], x[p[k + 3]]});
      for (; k < count; ++k)
        take(begin + k, x[p[k]]);
    }
  }
}

/// term(k, times, sum) adds a multiple of term k to a double or to Lanes.
template <class Term>
LACEWING_INLINE void Places::add(double *x, double factor, Term term) const {
  for (const auto [kind, begin, count, first] : stretches) {
    const std::ptrdiff_t whole = count & -4;
    std::ptrdiff_t k = 0;
    if (kind == Stretch::Kind::Repeated) {
      Lanes sums[4] = {};
      for (; k + 16 <= count; k += 16)
#pragma GCC unroll 4
        for (int chain = 0; chain < 4; ++chain)
          term(begin + k + 4 * chain, 1, sums[chain]);
      for (; k < whole; k += 4)
        term(begin + k, 1, sums[0]);
      double sum = sumOf((sums[0] + sums[1]) + (sums[2] + sums[3]));
      for (; k < count; ++k)
        term(begin + k, 1, sum);
      x[first] += factor * sum;
    } else if (kind == Stretch::Kind::Consecutive) {
      for (; k < whole; k += 4) {
        Lanes sum = lanesAt(x + first + k);
        term(begin + k, factor, sum);
        lanesAt(x + first + k) = sum;
      }
      for (; k < count; ++k)
        term(begin + k, factor, x[first + k]);
    } else {
      const std::int32_t *p = &listed[first];
#pragma GCC unroll 4
      for (; k < count; ++k)
        term(begin + k, factor, x[p[k]]);
    }
  }
}

namespace {

/// The elements from `first`, as many as the second argument has.
LACEWING_INLINE const double &like(const double *first, const double &) { return *first; }
LACEWING_INLINE double &like(double *first, const double &) { return *first; }
LACEWING_INLINE const Lanes &like(const double *first, const Lanes &) { return lanesAt(first); }
LACEWING_INLINE Lanes &like(double *first, const Lanes &) { return lanesAt(first); }

} // namespace

LACEWING_VECTORISED void Places::gather(double *y, const double *x) const {
  visit(x, [=](std::ptrdiff_t k, const auto &value)
               LACEWING_INLINE_LAMBDA { like(y + k, value) = value; });
}

LACEWING_VECTORISED void Places::gatherProducts(double *y, double factor, const double *a,
                                                const double *x) const {
  visit(x, [=](std::ptrdiff_t k, const auto &value) LACEWING_INLINE_LAMBDA {
    like(y + k, value) += factor * like(a + k, value) * value;
  });
}

LACEWING_VECTORISED void Places::scatter(double *x, double factor, const double *a) const {
  add(x, factor, [=](std::ptrdiff_t k, double times, auto &sum) LACEWING_INLINE_LAMBDA {
    sum += times * like(a + k, sum);
  });
}

LACEWING_VECTORISED void Places::scatterProducts(double *x, double factor, const double *a,
                                                 const double *b) const {
  add(x, factor, [=](std::ptrdiff_t k, double times, auto &sum) LACEWING_INLINE_LAMBDA {
    sum += times * like(a + k, sum) * like(b + k, sum);
  });
}

} // namespace lacewing::runtime
