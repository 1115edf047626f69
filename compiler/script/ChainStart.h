#pragma once
#include "compiler/script/Dump.h"

/// Starting values, and the `.RNG` settings among them. The generators that those name are not
/// ours, so they serve only to make a seed.
namespace lacewing::script {

struct ChainStart {
  Dataset inits;
  Arrays generator;

  /// Throws InputError.
  [[nodiscard]] static ChainStart read(const Source &source, Warnings &warnings);
  /// Takes the values of `later` in place of any of the same names.
  void overlay(const ChainStart &later);
  [[nodiscard]] bool isSeeded() const;
};

/// A seed that differs if anything in the starts does. Chains that shared random numbers would soon
/// coincide, and so seem to have converged.
[[nodiscard]] std::uint64_t seedFrom(std::uint64_t seed, std::span<const ChainStart> starts);

[[nodiscard]] std::uint64_t mixSeed(std::uint64_t seed, std::uint64_t with);

/// `.RNG.name` and `.RNG.state` as an R dump, in a form that JAGS accepts too.
[[nodiscard]] std::string generatorDump(std::uint64_t seed);

} // namespace lacewing::script
