#include "runtime/inla/Inla.h"

#include "runtime/inla/Lattice.h"
#include "runtime/inla/Mixture.h"

#include <map>
#include <numeric>
#include <unordered_map>

namespace lacewing::runtime {
namespace {

/// What is kept of the approximation at one point of the lattice.
struct Point {
  double logDensity = 0;
  std::array<double, 3> terms{};
  /// By watched element.
  std::vector<SkewedNormal> marginals;
};

class Integration {
public:
  Integration(const InlaModel &description, State &memory, const Watch &watcher)
      : model(description), state(memory), watch(watcher), laplace(description.latent, memory) {
    const std::vector<Cell> &cells = laplace.field.model().cells;
    for (const Cell cell : model.watched)
      watchedAt.emplace(cell, watchedAt.size());
    indices.resize(model.watched.size());
    for (std::int32_t index = 0; index < std::ssize(cells); ++index)
      if (const auto found = watchedAt.find(cells[index]); found != watchedAt.end())
        indices[found->second] = index;
  }

  std::variant<InlaFit, InlaFailure> run(bool giveUpIfInaccurate) {
    std::vector<double> start;
    for (std::size_t k = 0; k < hyperparameters().size(); ++k)
      start.push_back(model.latent.intervals[k].unconstrain(state[hyperparameters()[k]]));
    const std::vector<Mode> modes = findModes(
        [&](std::span<const double> x) {
          watch.progress("finding the mode", 0);
          return watch.mustStop() ? -INFINITY : laplace.approximate(x);
        },
        start);
    if (modes.empty())
      return InlaFailure{"the search found no clear mode"};

    InlaFit fit;
    const Laplace::Residuals residuals = checkAt(modes[0]);
    if (giveUpIfInaccurate && !(residuals.field <= kMostInlaError))
      return InlaFit{{}, residuals.field};
    std::optional<Lattice> cover = Lattice::cover(modes, [&](auto x) { return addPoint(x); });
    if (!cover)
      return InlaFailure{"the hyperparameters' posterior is too wide or too abrupt for a grid"};
    lattice = std::move(*cover);
    weights = weightsWithout({});
    for (std::size_t axis = 0; axis < hyperparameters().size(); ++axis)
      axes.emplace_back(lattice, weights, axis);

    if (!isResolved())
      return InlaFailure{"the posterior changes too quickly with the hyperparameters for a grid"};

    // Each term of the next order is taken to be off by its own effect times the expansion
    // parameter.
    const double effects = effectOf({0}) + effectOf({1}) + effectOf({2});
    fit.error = std::max(residuals.field, std::min(residuals.expansion, 1.0) * effects);
    fit.correction = effectOf({0, 1, 2});
    if (!giveUpIfInaccurate || fit.error <= kMostInlaError)
      fit.summaries = summariseMonitors();
    if (watch.mustStop())
      return InlaFailure{"the run was cut short"};
    return fit;
  }

private:
  [[nodiscard]] const std::vector<Cell> &hyperparameters() const {
    return model.latent.hyperparameters;
  }

  Laplace::Residuals checkAt(const Mode &mode) {
    laplace.approximate(mode.position);
    const Laplace::Correction correction = laplace.correct();
    double largest = 0;
    for (const std::int32_t index : indices)
      largest = std::max(largest, std::abs(skewness.emplace_back(laplace.skewness(index))));
    Laplace::Residuals residuals = laplace.check(correction, indices);
    // The terms left out of a marginal are of the order of its skewness squared. Joint draws bend
    // each element alone, which may miss the skewness of a combination.
    residuals.field += largest * largest / 4 + (model.reportReadsField ? largest / 6 : 0);
    return residuals;
  }

  [[nodiscard]] std::vector<SkewedNormal> marginalsOf(const Laplace::Correction &correction) const {
    std::vector<SkewedNormal> marginals;
    for (std::size_t k = 0; k < indices.size(); ++k)
      marginals.push_back({correction.mean[indices[k]], laplace.sd(indices[k]), skewness[k]});
    return marginals;
  }

  /// Whether the lattice is fine enough: between neighbours that matter, the log density is nearly
  /// quadratic at the scale of the spacing, and the marginals of the field overlap.
  [[nodiscard]] bool isResolved() const {
    constexpr double kMostCurvature = 4;
    constexpr double kMostShift = 2;
    std::map<Lattice::Index, const Point *> byIndex;
    for (std::size_t k = 0; k < points.size(); ++k)
      byIndex[lattice.points[k]] = &points[k];
    const double heaviest = std::ranges::max(weights);
    for (std::size_t k = 0; k < points.size(); ++k)
      for (std::size_t axis = 0; axis < axes.size() && weights[k] > 0.3 * heaviest; ++axis) {
        double curvature = 0;
        for (const int side : {-1, 1}) {
          Lattice::Index index = lattice.points[k];
          index[axis] += side;
          if (!byIndex.contains(index))
            return false;
          const Point &neighbour = *byIndex[index];
          curvature += points[k].logDensity - neighbour.logDensity;
          if (!std::ranges::equal(
                  points[k].marginals, neighbour.marginals, [](const auto &a, const auto &b) {
                    return std::abs(a.mean - b.mean) < kMostShift * std::max(a.sd, b.sd);
                  }))
            return false;
        }
        if (curvature > kMostCurvature)
          return false;
      }
    return true;
  }

  double addPoint(std::span<const double> position) {
    watch.progress("integrating", 0.5);
    Point &point =
        points.emplace_back(watch.mustStop() ? -INFINITY : laplace.approximate(position));
    if (!std::isfinite(point.logDensity))
      return point.logDensity;
    const Laplace::Correction correction = laplace.correct();
    point.terms = correction.terms;
    point.marginals = marginalsOf(correction);
    return point.logDensity += point.terms[0] + point.terms[1] + point.terms[2];
  }

  [[nodiscard]] std::vector<double> weightsWithout(std::initializer_list<int> terms) const {
    std::vector<double> result;
    for (const Point &point : points) {
      result.push_back(point.logDensity);
      for (const int term : terms)
        result.back() -= point.terms.at(term);
    }
    const double top = std::ranges::max(result);
    double total = 0;
    for (double &weight : result)
      total += weight = std::exp(weight - top);
    for (double &weight : result)
      weight /= total;
    return result;
  }

  /// The most that leaving out `terms` changes the mean and sd of a hyperparameter, in sd.
  [[nodiscard]] double effectOf(std::initializer_list<int> terms) const {
    const std::vector<double> other = weightsWithout(terms);
    double largest = 0;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      const auto [mean, sd] = axes[axis].moments(std::identity());
      const auto [otherMean, otherSd] = AxisMarginal(lattice, other, axis).moments(std::identity());
      largest = std::max(largest, (std::abs(otherMean - mean) + std::abs(otherSd - sd)) / sd);
    }
    return largest;
  }

  [[nodiscard]] Summary summariseHyperparameter(std::size_t axis) const {
    const Interval interval = model.latent.intervals[axis];
    const auto value = [&](double u) { return interval.constrain(u).value; };
    const auto [mean, sd] = axes[axis].moments(value);
    const auto [low, high] =
        std::minmax({value(axes[axis].quantile(0.025)), value(axes[axis].quantile(0.975))});
    return {mean, sd, low, value(axes[axis].quantile(0.5)), high, NAN, NAN, NAN, NAN};
  }

  std::vector<Summary> summariseMonitors() {
    std::vector<Summary> summaries(model.monitored.size());
    std::vector<std::size_t> derived;
    for (std::size_t k = 0; k < summaries.size(); ++k) {
      const Cell cell = model.monitored[k];
      if (const auto axis = std::ranges::find(hyperparameters(), cell);
          axis != hyperparameters().end()) {
        summaries[k] = summariseHyperparameter(axis - hyperparameters().begin());
      } else if (const auto watched = watchedAt.find(cell); watched != watchedAt.end()) {
        std::vector<SkewedNormal> parts;
        for (const Point &point : points)
          parts.push_back(point.marginals[watched->second]);
        summaries[k] = summariseMixture(parts, weights);
      } else {
        derived.push_back(k);
      }
    }
    const std::vector<std::vector<double>> draws = drawJointly(derived);
    for (std::size_t k = 0; k < derived.size(); ++k) {
      const std::span<const double> column = draws[k];
      Summary &summary = summaries[derived[k]] = summarise({&column, 1});
      summary.mcseMean = summary.essBulk = summary.essTail = summary.rhat = NAN;
    }
    return summaries;
  }

  /// Draws of the monitors `derived`, with each cell of the lattice in proportion to its weight.
  /// The field is approximated afresh for each draw of the hyperparameters, since a monitor may
  /// depend on both in ways that cancel.
  std::vector<std::vector<double>> drawJointly(std::span<const std::size_t> derived) {
    // For a Monte Carlo error under 0.01 sd, or under 0.02 where so many draws would fill the
    // memory.
    const int drawCount = derived.size() > 5000 ? 3200 : 16000;
    const int batch = !model.reportReadsField ? 1 : (axes.empty() ? drawCount : 16);
    std::vector<std::vector<double>> draws(derived.size());
    double owed = 0.5;
    for (std::size_t k = 0; k < points.size() && !derived.empty(); ++k)
      for (owed += weights[k] * drawCount / batch; owed >= 1 && !watch.mustStop(); --owed) {
        watch.progress("drawing", static_cast<double>(draws[0].size()) / drawCount);
        const std::vector<SkewedNormal> marginals = drawHyperparameters(lattice.points[k]);
        for (int draw = 0; draw < batch; ++draw) {
          drawField(marginals);
          model.report.run(state);
          for (std::size_t monitor = 0; monitor < derived.size(); ++monitor)
            draws[monitor].push_back(state[model.monitored[derived[monitor]]]);
        }
      }
    return draws;
  }

  /// Returns the marginals of the watched elements, if the report needs them.
  std::vector<SkewedNormal> drawHyperparameters(const Lattice::Index &cell) {
    std::vector<double> position;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      position.push_back(axes[axis].within(cell[axis], state.random.uniform()));
      state[hyperparameters()[axis]] = model.latent.intervals[axis].constrain(position[axis]).value;
    }
    model.latent.refresh.run(state);
    if (!model.reportReadsField)
      return {};
    laplace.approximate(position);
    return marginalsOf(laplace.correct());
  }

  void drawField(std::span<const SkewedNormal> marginals) {
    if (marginals.empty())
      return;
    noise.resize(laplace.field.size());
    state.random.fillNormal(noise);
    laplace.field.factor.colour(noise);
    for (std::size_t k = 0; k < indices.size(); ++k)
      state[model.watched[k]] = marginals[k].at(noise[indices[k]] / marginals[k].sd);
  }

  const InlaModel &model;
  State &state;
  const Watch &watch;
  Laplace laplace;
  /// The place of each watched cell in `model.watched`, and by that place, its index in the field.
  std::unordered_map<Cell, std::size_t> watchedAt;
  std::vector<std::int32_t> indices;
  /// At the mode: it changes little across the lattice.
  std::vector<double> skewness;
  Lattice lattice;
  std::vector<Point> points;
  std::vector<double> weights;
  std::vector<AxisMarginal> axes;
  std::vector<double> noise;
};

} // namespace

std::variant<InlaFit, InlaFailure> fitInla(const InlaModel &model, State &start,
                                           bool giveUpIfInaccurate, const Watch &watch) {
  return Integration(model, start, watch).run(giveUpIfInaccurate);
}

} // namespace lacewing::runtime
