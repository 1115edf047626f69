#pragma once
#include "runtime/model/Cells.h"
#include "runtime/random/Random.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

namespace lacewing::runtime {

/// Everything that changes as one chain runs: the model's cells, then the samplers' scratch cells.
class State {
public:
  State(std::span<const double> cells, std::size_t size, const Random &generator)
      // Scratch that is never touched costs nothing with calloc.
      : random(generator), cellCount(cells.size()),
        storage(static_cast<double *>(std::calloc(size + 1, sizeof(double)))) {
    if (!storage)
      throw std::bad_alloc();
    std::ranges::copy(cells, storage.get());
  }

  [[nodiscard]] double *memory() const { return storage.get(); }
  double &operator[](std::int64_t cell) const { return storage.get()[cell]; }

  /// The model's cells.
  [[nodiscard]] std::span<double> cells() const { return {storage.get(), cellCount}; }

  Random random;
  /// Its number among the chains of a fit.
  std::size_t chain = 0;
  /// Counts samplers' steps, so that one can tell whether what it cached still holds.
  std::uint64_t moves = 0;

private:
  struct Free {
    void operator()(double *pointer) const { std::free(pointer); }
  };
  std::size_t cellCount;
  std::unique_ptr<double, Free> storage;
};

} // namespace lacewing::runtime
