#include "runtime/inla/Inla.h"

#include "runtime/inla/Classical.h"
#include "runtime/inla/Composite.h"
#include "runtime/inla/JointDraws.h"
#include "runtime/inla/Lattice.h"
#include "runtime/inla/Readouts.h"
#include "runtime/math/Vectors.h"

namespace lacewing::runtime {
namespace {

class Integration {
public:
  Integration(const InlaModel &description, State &state, const InlaSettings &wishes,
              const Watch &watch)
      : model(description), settings(wishes), explorer(model.latent, state, wishes.threads, watch),
        laplace(explorer.main.laplace), dimension(model.latent.hyperparameters.size()) {}

  std::variant<InlaFit, InlaFailure> run() {
    const std::vector<Mode> modes = search();
    if (modes.empty())
      return InlaFailure{"the search found no clear mode"};
    if (!model.latent.concave && !fieldHasOneMode(modes[0]))
      return InlaFailure{"the field has more than one mode"};
    if (!model.latent.concave && std::isfinite(laplace.approximate(modes[0].position)) &&
        laplace.hasFarMass())
      return InlaFailure{"the field has mass far from its mode"};
    if (!explorer.centreOn(modes[0].position, widestLogarithm(modes[0])))
      return InlaFailure{"the field is too far from normal"};
    fit.error = errorOfReadouts();
    if (givesUp())
      return fit;

    if (laplace.likelihoods.size() > 0 && widestLogarithm(modes[0]) < 0.3)
      explorer.findTrends(modes[0].sd);
    std::optional<Design> design = chooseDesign(modes);
    if (!design)
      return InlaFailure{"the hyperparameters' posterior is too wide or too abrupt to integrate"};
    const Weighted weighted(design->points);
    fit.points = design->points.size();
    fit.logMarginalLikelihood = weighted.logMass;
    fit.error = std::max(fit.error, errorOfWeights(weighted)) + design->error;
    fit.error += std::sqrt(1 + (fit.composite ? modes[0].plateaus : modes[0].deepPlateaus)) - 1;
    if (settings.strategy != Strategy::Propagation) {
      const Weighted::Moments best = weighted.moments();
      if (!applyStrategy(design->points))
        return InlaFailure{"the field has no mode at a point of the design"};
      fit.error += best.distanceTo(weighted.moments());
    }
    if (!givesUp() && !summarise(*design, weighted))
      return InlaFailure{"the approximation broke down at a draw of the hyperparameters"};
    return std::move(fit);
  }

private:
  [[nodiscard]] bool givesUp() const {
    return settings.giveUpIfInaccurate && !(fit.error <= kMostInlaError);
  }

  std::vector<Mode> search() {
    std::vector<double> start(dimension);
    model.latent.hyperparameters.read(laplace.state, start);
    // Newton's method starts from the field of the last position or of the best, whichever is
    // nearer.
    std::vector<double> last = start, best = start, bestField = laplace.mode;
    double highest = -INFINITY;
    const auto logDensity = [&](std::span<const double> position) -> double {
      explorer.watch.progress("finding the mode", 0);
      if (explorer.watch.mustStop())
        return -INFINITY;
      double fartherFromLast = 0;
      for (std::size_t k = 0; k < dimension; ++k)
        fartherFromLast += std::abs(position[k] - last[k]) - std::abs(position[k] - best[k]);
      if (fartherFromLast > 0)
        laplace.mode = bestField;
      last.assign(position.begin(), position.end());
      const double value = laplace.approximate(position);
      if (value > highest)
        std::tie(highest, best, bestField) = std::tie(value, last, laplace.mode);
      return value;
    };
    constexpr double kCheapWork = 1e4;
    std::vector<Mode> modes = findModes(logDensity, start, model.latent.kinds,
                                        newtonWork(laplace.field) < kCheapWork ? 1.12 : 1.7);
    laplace.mode = bestField;
    return modes;
  }

  /// At the hyperparameters' mode, and two sd each way along each coordinate.
  bool fieldHasOneMode(const Mode &mode) {
    const auto holdsAt = [&](std::span<const double> position) {
      return !explorer.watch.mustStop() && std::isfinite(laplace.approximate(position)) &&
             laplace.isOnlyMode();
    };
    if (!holdsAt(mode.position))
      return false;
    for (std::size_t axis = 0; axis < dimension; ++axis)
      for (const double side : {-2, 2}) {
        const std::span along(&mode.covariance[axis * dimension], dimension);
        std::vector<double> position = mode.position;
        addMultiple(position, side / std::sqrt(along[axis]), along);
        if (!holdsAt(position))
          return false;
      }
    return true;
  }

  /// The largest posterior sd of a coordinate that may be a logarithm.
  [[nodiscard]] double widestLogarithm(const Mode &mode) const {
    double widest = 0;
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      const double sd = std::sqrt(mode.covariance[axis * (dimension + 1)]);
      widest = std::max(widest, model.latent.kinds[axis].raw ? std::min(sd, 0.2) : sd);
    }
    return widest;
  }

  /// A grid suits any shape, but its size grows as a power of the dimension. So the composite
  /// design goes first where a grid is costly and the posterior may be close to normal.
  std::optional<Design> chooseDesign(std::span<const Mode> modes) {
    constexpr std::array kGridPoints{1.0, 16.0, 90.0, 600.0, 5000.0};
    constexpr double kCheap = 2e7, kAffordable = 2e9, kMostMarginals = 3e7, kGoodEnough = 0.02;
    const double gridWork =
        dimension < kGridPoints.size() ? kGridPoints[dimension] * explorer.work() : INFINITY;
    const bool gridFits = dimension <= 3 || gridWork < kAffordable;
    std::optional<Design> composite;
    if (modes.size() == 1 && dimension > 1 &&
        (!gridFits || (gridWork > kCheap && widestLogarithm(modes[0]) < 0.3)))
      composite = coverWithComposite(explorer, modes[0]);
    if (gridFits && !(composite && composite->error < kGoodEnough)) {
      const double mostPoints = std::min(dimension <= 3 ? 8000 : 30000,
                                         int(kMostMarginals / double(laplace.readouts.size() + 1)));
      if (std::optional<Design> grid = coverWithLattice(explorer, modes, std::size_t(mostPoints)))
        return grid;
    }
    fit.composite = true;
    return composite;
  }

  [[nodiscard]] double errorOfReadouts() const {
    const auto &[skewness, meanChange, sdChange] = explorer.shapes;
    std::vector<double> errors;
    // What a skewed normal misses of a marginal's shape is of the order of its skewness squared.
    for (std::size_t k = 0; k < skewness.size(); ++k)
      errors.push_back(std::abs(meanChange[k]) + std::abs(sdChange[k]) +
                       skewness[k] * skewness[k] / 10);
    // Joint draws bend each element alone, which may miss the skewness of a combination.
    for (const auto &[index, readout] : model.drawn)
      errors[readout] += std::abs(skewness[readout]) / 6;
    double largest = 0;
    for (const double error : errors)
      largest = std::max(largest, std::isnan(error) ? INFINITY : error);
    return largest;
  }

  /// The term in third cumulants is taken to be off by its own effect times the ratio between
  /// orders, and by its noise. That in fourth cumulants is not applied, and counts in full.
  [[nodiscard]] double errorOfWeights(const Weighted &design) const {
    if (laplace.likelihoods.size() == 0)
      return 0;
    const Weighted::Moments moments = design.moments();
    const auto effectOf = [&](double PairTerms::Sums::*term, double sign) {
      return moments.distanceTo(Weighted(design.points, [&](const DesignPoint &p) {
                                  return sign * (p.pairs.*term);
                                }).moments());
    };
    double quadrature = 0;
    const double heaviest = std::ranges::max(design.weights);
    for (std::size_t k = 0; k < design.points.size(); ++k)
      quadrature =
          std::max(quadrature, design.points[k].quadratureError * design.weights[k] / heaviest);
    return std::min(2 * explorer.expansion, 1.0) * effectOf(&PairTerms::Sums::third, -1) +
           effectOf(&PairTerms::Sums::half, 1) + effectOf(&PairTerms::Sums::fourth, 1) +
           quadrature / 2;
  }

  bool applyStrategy(std::span<DesignPoint> points) {
    for (DesignPoint &point : points) {
      explorer.watch.progress("marginals", double(&point - points.data()) / double(points.size()));
      laplace.mode = explorer.centre->mean;
      if (explorer.watch.mustStop() || !std::isfinite(laplace.approximate(point.position)))
        return false;
      point.marginals = classicalMarginals(explorer.main, settings.strategy, explorer.watch);
    }
    return true;
  }

  bool summarise(const Design &design, const Weighted &weighted) {
    fit.marginals.resize(model.monitored.size());
    for (const InlaModel::Scalar &scalar : model.scalars)
      fit.marginals[scalar.monitor] = Marginal::from(
          [&](double z) { return scalar.interval.constrain(design.axes[scalar.axis](z)).value; },
          scalar.monitor < kMostDensities);
    summariseReadouts(model, laplace.readouts, weighted, fit.marginals);
    if (!model.observations.plates.empty())
      fit.criteria = findCriteria(model, explorer, weighted);
    return summariseReports(model, explorer, design, fit.marginals);
  }

  const InlaModel &model;
  const InlaSettings &settings;
  Explorer explorer;
  Laplace &laplace;
  const std::size_t dimension;
  InlaFit fit;
};

} // namespace

std::variant<InlaFit, InlaFailure> fitInla(const InlaModel &model, State &start,
                                           const InlaSettings &settings, const Watch &watch) {
  std::variant<InlaFit, InlaFailure> outcome = Integration(model, start, settings, watch).run();
  return watch.mustStop() ? InlaFailure{"the run was cut short"} : std::move(outcome);
}

} // namespace lacewing::runtime
