#include "compiler/script/ChainStart.h"

#include "compiler/data/Readers.h"

#include <boost/container_hash/hash.hpp>

namespace lacewing::script {

ChainStart ChainStart::read(const Source &source, Warnings &warnings) {
  ChainStart start;
  Destination destination{start.inits, warnings};
  readAnyFormat(source, ElementOrder::Detect, destination);
  start.generator = std::move(destination.generatorSettings);
  return start;
}

void ChainStart::overlay(const ChainStart &later) {
  for (const auto &[name, array] : later.inits.arrays)
    inits.arrays[name] = array;
  for (const auto &[name, array] : later.generator)
    generator[name] = array;
}

bool ChainStart::isSeeded() const {
  return generator.contains(".RNG.seed") || generator.contains(".RNG.state");
}

std::uint64_t seedFrom(std::uint64_t seed, std::span<const ChainStart> starts) {
  for (const ChainStart &start : starts)
    for (const Arrays *arrays : {&start.generator, &start.inits.arrays})
      for (const auto &[name, array] : *arrays) {
        boost::hash_combine(seed, name);
        boost::hash_combine(seed, array.values);
        boost::hash_combine(seed, array.labels);
      }
  return seed;
}

std::uint64_t mixSeed(std::uint64_t seed, std::uint64_t with) {
  std::size_t mixed = 0;
  boost::hash_combine(mixed, seed);
  boost::hash_combine(mixed, with);
  return mixed;
}

std::string generatorDump(std::uint64_t seed) {
  // Each number of this generator's state is positive and under its modulus, the least being 30269.
  constexpr std::uint64_t kValues = 30268;
  return fmt::format("`.RNG.name` <- \"base::Wichmann-Hill\"\n`.RNG.state` <- c({}L,{}L,{}L)\n",
                     1 + seed % kValues, 1 + seed / kValues % kValues,
                     1 + seed / kValues / kValues % kValues);
}

} // namespace lacewing::script
