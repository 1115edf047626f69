#pragma once
#include "compiler/scrutiny/Fault.h"
#include "compiler/scrutiny/Sample.h"

/// Faults that show in the draws.
namespace lacewing {

/// A parameter with a flat prior that has gone off towards infinity or, if the chains have not
/// `converged`, that is still drifting.
[[nodiscard]] std::optional<Fault> findDrift(const Sample &sample, bool converged);

/// Chains that each mix, but in places that do not overlap.
[[nodiscard]] std::optional<Fault> findSeparateModes(const Sample &sample);

/// A scale of latent effects that mixes badly, and on which the height of the density depends.
[[nodiscard]] std::optional<Fault> findFunnel(const Sample &sample);

/// One of `places`, which are known to hold mass, that the chains disagree about or hardly visit.
/// They may agree only because all have left a wide, low plateau and none has come back.
[[nodiscard]] std::optional<Fault>
findUnvisited(const Sample &sample, std::span<const runtime::FarPlace> places, bool converged);

/// A monitor that depends on how near to its bound a parameter is, where rounding holds it there.
[[nodiscard]] std::optional<Fault> findSaturation(const Sample &sample);

} // namespace lacewing
