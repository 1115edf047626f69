#pragma once
#include "compiler/bind/Dialect.h"

namespace lacewing {

/// The data with all that the `data` block defines, as bindModel() has them under the same seed.
/// Throws InputError.
[[nodiscard]] Dataset withDataBlock(const ast::File &file, Dataset data, Dialect dialect,
                                    std::uint64_t seed);

} // namespace lacewing
