#include "runtime/math/Adjacency.h"

#include "runtime/math/Matrix.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <numeric>
#include <vector>

namespace lacewing::runtime {
namespace {

/// Calls `visit(area, neighbour, weight)`, with areas from 0.
template <class Visit>
void forEachLink(const Adjacency &map, Visit visit) {
  std::size_t link = 0;
  for (int area = 0; area < std::ssize(map.num); ++area)
    for (int k = 0; k < map.num[area]; ++k, ++link)
      visit(area, static_cast<int>(map.adj[link]) - 1, map.weights[link]);
}

} // namespace

std::string Adjacency::fault(std::span<const double> scales) const {
  const double links = std::accumulate(num.begin(), num.end(), 0.0);
  if (links != static_cast<double>(adj.size()) || weights.size() != adj.size())
    return fmt::format("lists {} neighbours with {} weights, but the counts add up to {}",
                       adj.size(), weights.size(), links);
  for (const double count : num)
    if (!(count >= 0) || count != std::floor(count))
      return fmt::format("comes with {} as a count of neighbours", count);
  if (!scales.empty() && scales.size() != num.size())
    return fmt::format("has {} areas, but comes with {} variances", num.size(), scales.size());
  for (const double area : adj)
    if (!(area >= 1 && area <= static_cast<double>(num.size())) || area != std::floor(area))
      return fmt::format("lists area {}, but the areas are 1 to {}", area, num.size());
  std::map<std::pair<int, int>, double> strengths;
  forEachLink(*this, [&](int i, int j, double weight) {
    strengths[{i, j}] += weight / (scales.empty() ? 1 : scales[i]);
  });
  for (const auto &[pair, strength] : strengths) {
    const auto [i, j] = pair;
    const auto back = strengths.find({j, i});
    if (i == j)
      return fmt::format("lists area {} as its own neighbour", i + 1);
    if (back == strengths.end())
      return fmt::format("lists area {} as a neighbour of area {}, but not the other way round",
                         j + 1, i + 1);
    if (!(std::abs(back->second - strength) <= 1e-4 * std::abs(strength)))
      return fmt::format("comes with weights for areas {} and {} that differ by direction", i + 1,
                         j + 1);
  }
  return {};
}

int Adjacency::componentCount() const {
  std::vector<int> parent(num.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int area) {
    while (parent[area] != area)
      area = parent[area] = parent[parent[area]];
    return area;
  };
  auto count = static_cast<int>(num.size());
  forEachLink(*this, [&](int i, int j, double weight) {
    if (const int a = root(i), b = root(j); a != b && weight != 0) {
      parent[a] = b;
      --count;
    }
  });
  return count;
}

void Adjacency::eigenvalues(std::span<const double> scales, std::span<double> out) const {
  std::vector<double> matrix(num.size() * num.size());
  forEachLink(*this, [&](int i, int j, double weight) {
    matrix[i + num.size() * j] += weight * std::sqrt(scales[j] / scales[i]);
  });
  symmetricEigenvalues(matrix, out);
}

} // namespace lacewing::runtime
