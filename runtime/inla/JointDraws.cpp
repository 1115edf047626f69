#include "runtime/inla/JointDraws.h"

#include <array>

namespace lacewing::runtime {
namespace {

/// Draw k of `count` from the hyperparameters, at a point of Hammersley's evenly spread set.
std::vector<double> evenDraw(const Design &design, int k, int count) {
  static constexpr std::array kPrimes{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
  std::vector<double> uniforms{(k + 0.5) / count};
  for (std::size_t axis = 0; axis < design.axes.size(); ++axis) {
    const int base = kPrimes.at(axis);
    double mirrored = 0, place = 1;
    for (int digits = k + 1; digits > 0; digits /= base) {
      place /= base;
      mirrored += digits % base * place;
    }
    uniforms.push_back(mirrored);
  }
  return design.draw(uniforms);
}

/// The draws of the monitors of one report.
class Recorder {
public:
  Recorder(const InlaModel &description, const InlaModel::Report &wanted, Explorer &source)
      : model(description), report(wanted), explorer(source), laplace(source.main.laplace),
        draws(report.monitors.size()),
        // For a Monte Carlo error under 0.01 sd, or 0.02 where so many draws would fill the memory.
        count(draws.size() > 5000 ? 3200 : 16000) {}

  void drawHyperparameters(const Design &design) {
    for (int k = 0; k < count && !draws.empty() && !explorer.watch.mustStop(); ++k) {
      laplace.model.hyperparameters.write(evenDraw(design, k, count), laplace.state);
      record();
    }
  }

  /// The points of the design serve as draws of the hyperparameters, unless they fix most of a
  /// monitor, whose quantiles would then show the gaps between them.
  bool drawField(const Design &design) {
    if (draws.empty())
      return true;
    const Weighted weighted(design.points);
    double owed = 0.5;
    for (std::size_t k = 0; k < design.points.size(); ++k) {
      owed += weighted.weights[k] * count;
      const auto batch = static_cast<int>(owed);
      owed -= batch;
      if (batch > 0 && !drawGiven(design.points[k].position, batch))
        return false;
    }
    if (std::ranges::none_of(draws, [&](const auto &own) { return isMostlyBetweenBatches(own); }))
      return true;
    std::ranges::fill(draws, std::vector<double>());
    const int batch = explorer.work() < 3e5 ? 8 : 32;
    for (int k = 0; k < count / batch; ++k)
      if (!drawGiven(evenDraw(design, k, count / batch), batch))
        return false;
    return true;
  }

  void summarise(std::span<Marginal> marginals) {
    for (std::size_t k = 0; k < draws.size(); ++k)
      marginals[report.monitors[k]] =
          Marginal::fromDraws(std::move(draws[k]), report.monitors[k] < kMostDensities);
  }

private:
  void record() {
    report.routine.run(laplace.state);
    for (std::size_t k = 0; k < draws.size(); ++k)
      draws[k].push_back(laplace.state[model.monitored[report.monitors[k]]]);
  }

  bool drawGiven(std::span<const double> position, int batch) {
    const std::optional<Sites> sites = explorer.settle(position);
    if (!sites)
      return false;
    const std::vector<SkewedNormal> marginals = explorer.marginals(explorer.main, *sites);
    const std::vector<Cell> &cells = laplace.field.model().cells;
    std::vector<double> noise(cells.size());
    for (int draw = 0; draw < batch; ++draw) {
      if (draws[0].size() % 64 == 0) {
        explorer.watch.progress("drawing", static_cast<double>(draws[0].size()) / count);
        if (explorer.watch.mustStop())
          return false;
      }
      laplace.state.random.fillNormal(noise);
      laplace.field.factor.colour(noise);
      for (const auto &[index, readout] : model.drawn) {
        const SkewedNormal &marginal = marginals[readout];
        laplace.state[cells[index]] = marginal.at(marginal.sd > 0 ? noise[index] / marginal.sd : 0);
      }
      record();
    }
    return true;
  }

  /// Successive draws mostly share a batch, so their squared gap is twice the variance within one.
  [[nodiscard]] static bool isMostlyBetweenBatches(std::span<const double> own) {
    double mean = 0, gaps = 0, squares = 0;
    for (const double x : own)
      mean += x / static_cast<double>(own.size());
    for (std::size_t k = 1; k < own.size(); ++k) {
      gaps += (own[k] - own[k - 1]) * (own[k] - own[k - 1]);
      squares += (own[k] - mean) * (own[k] - mean);
    }
    return gaps > 0 && gaps / 2 < 0.5 * squares;
  }

  const InlaModel &model;
  const InlaModel::Report &report;
  Explorer &explorer;
  Laplace &laplace;
  std::vector<std::vector<double>> draws;
  const int count;
};

} // namespace

bool summariseReports(const InlaModel &model, Explorer &explorer, const Design &design,
                      std::span<Marginal> marginals) {
  Recorder ofHyperparameters(model, model.ofHyperparameters, explorer);
  ofHyperparameters.drawHyperparameters(design);
  ofHyperparameters.summarise(marginals);
  Recorder ofField(model, model.ofField, explorer);
  if (!ofField.drawField(design))
    return false;
  ofField.summarise(marginals);
  return true;
}

} // namespace lacewing::runtime
