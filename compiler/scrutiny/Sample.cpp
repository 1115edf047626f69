#include "compiler/scrutiny/Sample.h"

#include "compiler/scrutiny/Sandbox.h"

#include <numeric>

namespace lacewing {

std::string Sample::nameOf(std::size_t k) const {
  return k < cells.size() ? dependence.program.cellName(cells[k]) : "the log density";
}

bool Sample::isReal(std::size_t k) const {
  const int unknown = k < cells.size() ? dependence.unknownAt(cells[k]) : -1;
  return unknown >= 0 && dependence.program.unknowns[unknown].space == ir::Space::Real;
}

std::vector<double> Sample::deviations(std::size_t k,
                                       const std::function<double(double)> &transform) const {
  constexpr std::size_t kEnough = 400;
  std::vector<double> all;
  for (const std::span<const double> draws : chains.draws(k)) {
    const std::size_t first = all.size();
    for (std::size_t next = 0; next < draws.size();
         next += draws.size() * chains.size() / kEnough + 1)
      all.push_back(transform(draws[next]));
    const std::span own = std::span(all).subspan(first);
    const double mean =
        std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size());
    for (double &value : own)
      value -= mean;
  }
  return all;
}

std::vector<double> Sample::deviations(std::size_t k) const {
  const runtime::Interval interval =
      isReal(k) ? intervalOf(dependence.program, cells[k]) : runtime::Interval{};
  return deviations(k, [&](double x) { return interval.unconstrain(x); });
}

} // namespace lacewing
