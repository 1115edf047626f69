#pragma once
#include "compiler/data/Dataset.h"

#include <limits>

namespace lacewing {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::int64_t kMaxElements = std::numeric_limits<std::int32_t>::max();
/// The values that a file may call for without spelling them out, as `1:n` does. Without it a few
/// bytes could exhaust the memory.
inline constexpr std::int64_t kMaxImpliedValues = 100'000'000;
inline constexpr int kMaxDataNesting = 64;

/// The product of `extents`. Throws InputError, at `where`, if it is above kMaxElements.
std::int64_t elementCount(std::span<const std::int64_t> extents, const SourceRange &where);

/// Reorders values that were given with the last index fastest.
void reorderFromRowMajor(DataArray &array);

/// Sets the values to codes from 1, in the byte order of the texts, and the labels to the texts.
void encodeTexts(std::span<const std::string> texts, DataArray &array);

[[nodiscard]] std::string lowerCase(std::string text);

/// Whether a name is one of JAGS's `.RNG.*` settings, which are no part of the data.
[[nodiscard]] inline bool isGeneratorSetting(std::string_view name) {
  return name.starts_with(".RNG.");
}

/// Where the readers put what they find.
struct Destination {
  Dataset &dataset;
  Warnings &warnings;
  std::size_t storedCount = 0;
  decltype(Dataset::arrays) generatorSettings;
  double impliedCount = 0;

  /// Counts values that the file calls for without spelling them out. Throws InputError past the
  /// limit.
  void allowImplied(double count, const SourceRange &where);

  /// Replaces an array of the same name, with a warning.
  void store(const std::string &name, DataArray array);
};

} // namespace lacewing
