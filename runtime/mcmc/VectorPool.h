#pragma once
#include <cassert>
#include <cstddef>
#include <memory>
#include <vector>

namespace lacewing::runtime {

/// A fixed stock of equally long vectors, zero at first and aligned to cache lines. The last one
/// released is the next one taken, as it is the likeliest to be in the cache.
class VectorPool {
public:
  VectorPool(std::size_t count, std::size_t length) {
    const std::size_t stride = (length / kLine + 1) * kLine;
    storage_.resize(count * stride + kLine);
    void *first = storage_.data();
    std::size_t space = storage_.size() * sizeof(double);
    std::align(kLine * sizeof(double), count * stride * sizeof(double), first, space);
    for (std::size_t i = count; i-- > 0;)
      free_.push_back(static_cast<double *>(first) + i * stride);
  }
  // A copy would hand out the original's vectors.
  VectorPool(VectorPool &&) = default;
  VectorPool &operator=(VectorPool &&) = default;

  [[nodiscard]] double *take() {
    assert(!free_.empty());
    double *vector = free_.back();
    free_.pop_back();
    return vector;
  }
  void release(double *vector) { free_.push_back(vector); }

private:
  static constexpr std::size_t kLine = 8;

  std::vector<double> storage_;
  std::vector<double *> free_;
};

} // namespace lacewing::runtime
