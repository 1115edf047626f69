#include "runtime/mcmc/WhitenedChain.h"

#include "runtime/math/FarMass.h"
#include "runtime/math/Lanes.h"
#include "runtime/math/Limits.h"
#include "runtime/math/Vectors.h"
#include "runtime/mcmc/Archive.h"

#include <utility>

namespace lacewing::runtime {
namespace {

constexpr double kDivergentLoss = 1000;

LACEWING_VECTORISED void kickAndRotate(std::span<double> u, double *__restrict momentum,
                                       const double *__restrict force, double kick, double cosine,
                                       double sine) {
  for (std::size_t i = 0; i < u.size(); ++i) {
    const double kicked = momentum[i] + kick * force[i];
    momentum[i] = cosine * kicked - sine * u[i];
    u[i] = cosine * u[i] + sine * kicked;
  }
}

WhitenedChain::Outcome outcomeOf(double logRatio) {
  if (!(logRatio > -kDivergentLoss && logRatio < kInfinity))
    return {0, true};
  return {std::exp(std::min(logRatio, 0.0)), false};
}

} // namespace

WhitenedChain::WhitenedChain(const WhitenedModel &description, State &chain)
    : model(description), state(chain), target(description.gradient, chain),
      whitening(description, chain, target), frame(std::make_unique<Whitening::Frame>(description)),
      spare(std::make_unique<Whitening::Frame>(description)),
      now{Point(target.dimension()), frame->shift, frame->shift}, trial(now),
      momentum(frame->shift) {}

bool WhitenedChain::locate(Whitening::Frame &map, Place &place) {
  whitening.enter(map);
  whitening.colour(map, place.u, place.point.position);
  return place.point.evaluate(target);
}

void WhitenedChain::findForce(Whitening::Frame &map, Place &place) const {
  place.force = place.point.gradient;
  map.factor.colourTransposed(place.force);
  addMultiple(place.force, 1, place.u);
  map.factor.project(place.force);
}

double WhitenedChain::logDensityOf(const Whitening::Frame &map, const Place &place) {
  return place.point.logDensity + map.logDensity -
         0.5 * (map.factor.logDeterminant() + map.factor.ignoredSquare(place.u));
}

WhitenedChain::Outcome WhitenedChain::moveEffects(double duration, int steps) {
  const double angle = duration / steps;
  // With this in place of half the angle, a constant force is followed exactly too.
  const double kick = std::tan(angle / 2);
  state.random.fillNormal(momentum);
  const double before = logDensityOf(*frame, now) - 0.5 * dot(momentum, momentum);
  trial.u = now.u;
  for (int step = 0; step < steps; ++step) {
    kickAndRotate(trial.u, momentum.data(), (step == 0 ? now : trial).force.data(),
                  step == 0 ? kick : 2 * kick, std::cos(angle), std::sin(angle));
    if (!locate(*frame, trial))
      return {0, true};
    findForce(*frame, trial);
  }
  addMultiple(momentum, kick, trial.force);
  const Outcome outcome =
      outcomeOf(logDensityOf(*frame, trial) - 0.5 * dot(momentum, momentum) - before);
  if (state.random.uniform() < outcome.acceptance)
    std::swap(now, trial);
  return outcome;
}

double WhitenedChain::logDensityAt(std::span<const double> scales) {
  std::ranges::copy(scales, spare->scales.begin());
  trial.u = now.u;
  return whitening.prepare(*spare) && locate(*spare, trial) ? logDensityOf(*spare, trial)
                                                            : -kInfinity;
}

WhitenedChain::Outcome WhitenedChain::moveScales(bool independent) {
  std::vector<double> scales = frame->scales;
  double logRatio = -logDensityOf(*frame, now);
  if (independent) {
    proposal.draw(state.random, scales);
    logRatio += proposal.logDensity(frame->scales) - proposal.logDensity(scales);
  } else {
    proposal.walk(state.random, scales);
  }
  const Outcome outcome = outcomeOf(logRatio + logDensityAt(scales));
  if (state.random.uniform() < outcome.acceptance) {
    findForce(*spare, trial);
    std::swap(now, trial);
    std::swap(frame, spare);
  }
  return outcome;
}

void WhitenedChain::observe(bool curvature) {
  whitening.enter(*frame);
  whitening.observeSlope(now.point);
  if (curvature)
    whitening.observeCurvature(now.point);
}

double WhitenedChain::logWeightOf(const Place &place) const {
  return logDensityOf(*frame, place) + 0.5 * dot(place.u, place.u);
}

double WhitenedChain::sampleLogMass() {
  constexpr int kDraws = 6;
  double greatest = -kInfinity;
  for (int draw = 0; draw < kDraws; ++draw) {
    state.random.fillNormal(trial.u);
    if (locate(*frame, trial))
      greatest = std::max(greatest, logWeightOf(trial));
  }
  return greatest - std::log(kDraws);
}

bool WhitenedChain::probeFarMass(std::size_t count, bool moveThere) {
  if (!whitening.prepare(*frame))
    return false;
  trial = now;
  std::vector<bool> constrained(trial.u.size());
  for (const std::vector<std::int32_t> &sum : model.sums)
    for (const std::int32_t i : sum)
      constrained[i] = true;
  for (std::size_t i = 0; i < count; ++i) {
    if (constrained[i])
      continue;
    const double sd = whitening.sdGivenRest(i);
    const double centre =
        now.point.position[i] + sd * std::clamp(sd * now.point.gradient[i], -3.0, 3.0);
    const auto at = [&](double distance) {
      trial.point.position[i] = centre + distance;
      trial.point.evaluate(target);
      return trial.point.logDensity;
    };
    const double top = std::max(now.point.logDensity, at(0));
    if (const std::optional<double> far =
            findFarMass([&](double distance) { return at(distance) - top; }, sd)) {
      at(*far);
      if (moveThere)
        std::swap(now, trial);
      return true;
    }
    trial.point.position[i] = now.point.position[i];
  }
  return false;
}

double WhitenedChain::publish() {
  whitening.enter(*frame);
  model.gradient.coordinates.write(now.point.position, state);
  model.gradient.refresh.run(state);
  return now.point.logDensity + frame->logDensity;
}

void WhitenedChain::remember() {
  if (!frame->scales.empty())
    remembered.emplace_back(frame->scales, now.point.position);
}

/// Prepares the frame and finds u, whose spare parts are drawn afresh.
bool WhitenedChain::whitenPoint() {
  if (!whitening.prepare(*frame))
    return false;
  whitening.whiten(*frame, now.point.position, now.u);
  frame->factor.project(now.u);
  state.random.fillNormal(momentum);
  addMultiple(now.u, 1, momentum);
  frame->factor.project(momentum);
  addMultiple(now.u, -1, momentum);
  return true;
}

bool WhitenedChain::refit() {
  whitening.update();
  remembered.emplace_back(frame->scales, now.point.position);
  std::vector<std::vector<double>> draws;
  for (const auto &[scales, x] : std::exchange(remembered, {})) {
    std::tie(frame->scales, now.point.position) = std::tie(scales, x);
    if (!whitenPoint())
      return false;
    draws.push_back(now.u);
  }
  findForce(*frame, now);
  if (frame->scales.empty())
    return true;
  const auto meanLogDensity = [&](std::span<const double> scales) {
    double total = logDensityAt(scales);
    for (std::size_t k = 0; k + 1 < draws.size() && std::isfinite(total); ++k) {
      trial.u = draws[k];
      total += locate(*spare, trial) ? logDensityOf(*spare, trial) : -kInfinity;
    }
    return total / static_cast<double>(draws.size());
  };
  proposal.findModes(meanLogDensity, frame->scales, draws.size() > 1);
  proposal.takeProfiles(meanLogDensity);
  return true;
}

/// Newton's method in x, to well within the spread of the posterior. It leaves the map fitted
/// there.
bool WhitenedChain::findMode() {
  constexpr int kMostSteps = 40;
  constexpr double kFirstMove = 2;
  const double close = 0.1 * std::sqrt(now.u.size());
  const auto tryLength = [&](double length) {
    std::ranges::fill(trial.u, 0);
    addMultiple(trial.u, length - 1, frame->shift);
    const bool better = locate(*frame, trial) && trial.point.logDensity > now.point.logDensity;
    if (better)
      std::swap(now, trial);
    return better;
  };
  for (int step = 0;; ++step) {
    observe(true);
    whitening.update();
    if (!whitening.prepare(*frame))
      return false;
    if (step == kMostSteps || dot(frame->shift, frame->shift) <= close)
      return true;
    // A step starts short and grows while it gains. That keeps it from leaping onto a plateau, and
    // carries it up the side of an exponential, where a full one falls far short.
    whitening.colour(*frame, std::vector<double>(now.u.size()), trial.point.position);
    addMultiple(trial.point.position, -1, now.point.position);
    const auto [least, most] = std::ranges::minmax(trial.point.position);
    double length =
        std::min(1.0, std::exp2(std::floor(std::log2(kFirstMove / std::max(-least, most)))));
    bool shrunk = false;
    for (; !tryLength(length); length /= 4, shrunk = true)
      if (!(length > 1e-30))
        return true;
    while (!shrunk && length < 1000 && tryLength(length *= 2)) {
    }
  }
}

/// Draws u, no further out than has a density.
bool WhitenedChain::scatter() {
  state.random.fillNormal(now.u);
  for (int attempt = 0; attempt < 10; ++attempt, scale(now.u, 0.3))
    if (locate(*frame, now))
      return true;
  return false;
}

bool WhitenedChain::start(bool isTypical) {
  constexpr int kMostRounds = 10;
  model.gradient.coordinates.read(state, now.point.position);
  model.scales.read(state, frame->scales);
  whitening.enter(*frame);
  if (!now.point.evaluate(target))
    return false;
  if (isTypical) {
    observe(true);
    return refit();
  }
  if (!findMode())
    return false;
  for (int round = 0; !frame->scales.empty() && round < kMostRounds; ++round) {
    if (!scatter())
      return false;
    const double moved = proposal.findModes([&](auto scales) { return logDensityAt(scales); },
                                            frame->scales, round == 0);
    std::ranges::copy(proposal.centre(), frame->scales.begin());
    std::ranges::fill(now.u, 0);
    if (!whitening.prepare(*frame) || !locate(*frame, now) || !findMode())
      return false;
    if (moved < 2)
      break;
  }
  return scatter() && refit();
}

void WhitenedChain::transfer(Archive &archive) {
  archive(whitening, frame->scales, now.point.position, now.point.gradient, now.point.logDensity,
          now.u, now.force, proposal, remembered);
  // The factor is large, and follows from the scales. It fails again if it failed before.
  if (archive.loading)
    static_cast<void>(whitening.prepare(*frame));
}

} // namespace lacewing::runtime
