#include "runtime/inla/Composite.h"

#include <Eigen/Cholesky>

#include <bit>
#include <numbers>
#include <set>
#include <utility>

namespace lacewing::runtime {
namespace {

/// Columns of a Hadamard matrix of which no five or fewer multiply to a constant, chosen greedily.
/// Each has an odd number of bits, so the corners come in opposite pairs.
std::vector<unsigned> fractionColumns(std::size_t count) {
  std::vector<unsigned> columns;
  std::set<unsigned> aliased{0};
  for (unsigned next = 1; columns.size() < count; ++next) {
    if (aliased.contains(next) || std::popcount(next) % 2 == 0)
      continue;
    columns.push_back(next);
    aliased.insert(next);
    for (const unsigned a : columns) {
      aliased.insert(next ^ a);
      for (const unsigned b : columns)
        aliased.insert(next ^ a ^ b);
    }
  }
  return columns;
}

/// A normal distribution of the hyperparameters.
struct Frame {
  Eigen::VectorXd mean;
  /// The covariance is root root'.
  Eigen::MatrixXd root;

  [[nodiscard]] std::vector<double> at(const Eigen::VectorXd &z) const {
    const Eigen::VectorXd x = mean + root * z;
    return {x.begin(), x.end()};
  }
};

Eigen::VectorXd vectorOf(std::span<const double> x) {
  return Eigen::Map<const Eigen::VectorXd>(x.data(), std::ssize(x));
}

std::optional<Frame> frameOf(const Weighted &weighted) {
  const auto size = std::ssize(weighted.points[0].position);
  Frame frame{Eigen::VectorXd::Zero(size)};
  for (std::size_t k = 0; k < weighted.points.size(); ++k)
    frame.mean += weighted.weights[k] * vectorOf(weighted.points[k].position);
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(size, size);
  for (std::size_t k = 0; k < weighted.points.size(); ++k) {
    const Eigen::VectorXd offset = vectorOf(weighted.points[k].position) - frame.mean;
    covariance += weighted.weights[k] * offset * offset.transpose();
  }
  const Eigen::LLT<Eigen::MatrixXd> factor(covariance);
  frame.root = factor.matrixL();
  return factor.info() == Eigen::Success ? std::optional(frame) : std::nullopt;
}

/// The largest relative difference in the sd of any combination, by the power method.
double changeInSpread(const Frame &from, const Frame &to) {
  const Eigen::MatrixXd ratio = from.root.triangularView<Eigen::Lower>().solve(to.root);
  Eigen::VectorXd direction = Eigen::VectorXd::LinSpaced(ratio.rows(), 1, 2);
  for (int iteration = 0; iteration < 20; ++iteration) {
    direction.normalize();
    direction = (ratio * (ratio.transpose() * direction) - direction).eval();
  }
  return direction.norm() / 2;
}

/// Each pass is reflected in another plane, so that no two share their directions.
std::vector<DesignPoint> layDesign(Explorer &explorer, const Frame &frame, int pass) {
  const auto size = frame.mean.size();
  Eigen::VectorXd normal(size);
  for (Eigen::Index axis = 0; axis < size; ++axis)
    normal[axis] = std::sin(static_cast<double>(pass * (axis + 1)));
  normal.normalize();
  const double logScale = frame.root.diagonal().array().abs().log().sum() +
                          static_cast<double>(size) / 2 * std::log(2 * std::numbers::pi);
  const std::vector<SpherePoint> rule = compositeRule(size, pass == 0 ? 1 : 2);
  std::vector<Explorer::Request> requests;
  for (const SpherePoint &point : rule) {
    const Eigen::VectorXd z = vectorOf(point.z);
    const bool onAxis = std::ranges::count(point.z, 0.0) == size - 1;
    requests.push_back({frame.at(z - 2 * normal.dot(z) * normal),
                        explorer.centre,
                        {1, onAxis && explorer.doubtsRule}});
  }
  std::vector<DesignPoint> points;
  for (Explorer::Visit &visit : explorer.visit(requests, false)) {
    if (!std::isfinite(visit.point.logDensity))
      return {};
    const SpherePoint &node = rule[points.size()];
    visit.point.logVolume = logScale + std::log(node.weight) + vectorOf(node.z).squaredNorm() / 2;
    points.push_back(std::move(visit.point));
  }
  return points;
}

/// To first order it is the third derivative of the log density along the line of conditional
/// means.
double skewnessOf(Explorer &explorer, const Frame &frame, Eigen::Index axis) {
  const Eigen::VectorXd direction = frame.root.row(axis).normalized();
  double third = 0;
  for (const auto &[z, weight] : {std::pair(-2, -0.5), {-1, 1.0}, {1, -1.0}, {2, 0.5}}) {
    explorer.main.laplace.mode = explorer.centre->mean;
    third += weight * explorer.main.laplace.approximate(frame.at(z * direction));
  }
  return third;
}

} // namespace

std::vector<SpherePoint> compositeRule(std::size_t dimension, int spheres) {
  const auto d = static_cast<double>(dimension);
  // Gauss-Radau in the squared radius, which is chi-squared: the first two moments fix the weights.
  std::vector<std::pair<double, double>> shells{{d + 2, d / (d + 2)}};
  if (spheres == 2) {
    const double gap = std::sqrt(2 * (d + 4));
    const double inner = d + 4 - gap, outer = d + 4 + gap;
    shells = {{inner, d * (outer - d - 2) / (2 * gap * inner)},
              {outer, d * (d + 2 - inner) / (2 * gap * outer)}};
  }
  const std::vector<unsigned> columns = fractionColumns(dimension);
  const unsigned corners = std::bit_ceil(columns.back() + 1);
  std::vector<SpherePoint> rule{{std::vector<double>(dimension), 1}};
  for (const auto &[squared, share] : shells) {
    rule[0].weight -= share;
    for (std::size_t axis = 0; axis < dimension; ++axis)
      for (const double side : {-1, 1}) {
        rule.push_back({std::vector<double>(dimension), share / (d * (d + 2))});
        rule.back().z[axis] = side * std::sqrt(squared);
      }
    for (unsigned corner = 0; corner < corners; ++corner) {
      rule.push_back({{}, share * d / (d + 2) / corners});
      for (const unsigned column : columns)
        rule.back().z.push_back((std::popcount(corner & column) % 2 == 0 ? 1 : -1) *
                                std::sqrt(squared / d));
    }
  }
  return rule;
}

std::optional<Design> coverWithComposite(Explorer &explorer, const Mode &mode) {
  constexpr int kMostPasses = 3;
  constexpr double kSettled = 0.015;
  constexpr double kHopeless = 0.25;
  const auto size = std::ssize(mode.position);
  std::optional<Frame> frame =
      Frame{vectorOf(mode.position),
            Eigen::Map<const Eigen::MatrixXd>(mode.covariance.data(), size, size).llt().matrixL()};
  Design design;
  Weighted::Moments moments;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    design.points = layDesign(explorer, *frame, pass);
    if (design.points.empty())
      return std::nullopt;
    const Weighted weighted(design.points);
    const Frame used = std::exchange(frame, frameOf(weighted)).value();
    if (!frame)
      return std::nullopt;
    const Weighted::Moments last = std::exchange(moments, weighted.moments());
    if (pass == 0)
      continue;
    // Two rules of one degree may share a fault, so some of the earlier change still counts.
    design.error =
        std::max({moments.distanceTo(last), changeInSpread(used, *frame), design.error / 3});
    if (design.error < kSettled || design.error > kHopeless)
      break;
  }
  std::vector<SkewedNormal> marginals;
  double largest = 0;
  for (Eigen::Index axis = 0; axis < size; ++axis) {
    const SkewedNormal marginal{moments.mean[axis], moments.sd[axis],
                                skewnessOf(explorer, *frame, axis)};
    if (!std::isfinite(marginal.skewness))
      return std::nullopt;
    largest = std::max(largest, std::abs(marginal.skewness));
    marginals.push_back(marginal);
    design.axes.emplace_back([marginal](double z) { return marginal.at(z); });
  }
  design.error += largest * largest / 6;
  design.draw = [marginals, root = frame->root](std::span<const double> uniforms) {
    Eigen::VectorXd z(root.cols());
    std::ranges::transform(uniforms.first(z.size()), z.begin(), normalQuantile);
    std::vector<double> position;
    for (const SkewedNormal &marginal : marginals)
      position.push_back(marginal.at(root.row(std::ssize(position)).dot(z) / marginal.sd));
    return position;
  };
  return design;
}

} // namespace lacewing::runtime
