#pragma once
#include <functional>
#include <optional>

namespace lacewing::runtime {

/// Looks along one coordinate for mass that moves of about one sd would not find: a plateau where a
/// vague prior takes over, or a second peak. `logDensity` takes the distance from the centre, and
/// is zero there. Returns a distance at which there is such mass.
[[nodiscard]] std::optional<double> findFarMass(const std::function<double(double)> &logDensity,
                                                double sd);

} // namespace lacewing::runtime
