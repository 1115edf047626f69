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

std::optional<WhitenedChain::Reach> WhitenedChain::showFarMass(bool thorough) {
  std::vector<double> plateau;
  while (findRoundedPlateau()) {
    plateau = spare->scales;
    if (!whitening.anchorVanished(trial.point.position)) {
      publish(*spare, trial);
      return Reach::None;
    }
    if (!refit())
      return Reach::Leaps;
  }
  if (thorough && findFarScales())
    return Reach::Leaps;
  const std::optional<Reach> reach = findFarEffects(thorough);
  if (reach || plateau.empty() || !std::isfinite(logDensityAt(plateau)))
    return reach;
  publish(*spare, trial);
  return Reach::These;
}

bool WhitenedChain::isOutlying() const {
  constexpr double kFarInSd = 30;
  for (std::size_t k = 0; k < frame->scales.size(); ++k)
    if (std::abs(frame->scales[k] - proposal.centre()[k]) > kFarInSd * proposal.sd(k))
      return true;
  return false;
}

bool WhitenedChain::findFarScales() {
  constexpr double kMissed = 10;
  if (frame->scales.empty())
    return false;
  std::vector<double> sds;
  for (std::size_t k = 0; k < frame->scales.size(); ++k)
    sds.push_back(std::min(proposal.sd(k), 3.0));
  const auto logWeightAt = [&](std::span<const double> scales) {
    return logDensityAt(scales) - proposal.logDensity(scales);
  };
  for (const FarMass &far :
       findFarMass([&](std::span<const double> scales) { return logDensityAt(scales); },
                   proposal.centre(), sds, true))
    if (const double usual = logWeightAt(proposal.centre());
        logWeightAt(far.place) > usual + kMissed) {
      publish(*spare, trial);
      return true;
    }
  return false;
}

std::optional<WhitenedChain::Reach> WhitenedChain::findFarEffects(bool thorough) {
  if (!whitening.prepare(*frame))
    return std::nullopt;
  std::vector<double> sds(std::min(now.u.size(), kMostProbed));
  for (std::size_t i = 0; i < sds.size(); ++i)
    sds[i] = whitening.sdGivenRest(i);
  for (const std::vector<std::int32_t> &sum : model.sums)
    for (const std::int32_t i : sum)
      if (i < std::ssize(sds))
        sds[i] = 0;
  trial = now;
  const auto logDensity = [&](std::span<const double> first) {
    std::ranges::copy(first, trial.point.position.begin());
    trial.point.evaluate(target);
    return trial.point.logDensity;
  };
  const std::vector<FarMass> found =
      findFarMass(logDensity, std::span(now.point.position).first(sds.size()), sds, thorough);
  if (found.empty())
    return std::nullopt;
  const FarMass &hardest = *std::ranges::min_element(found, {}, &FarMass::reachable);
  logDensity(hardest.place);
  publish(*frame, trial);
  return hardest.reachable ? Reach::Leaps : Reach::None;
}

bool WhitenedChain::findRoundedPlateau() {
  constexpr double kLeastMass = 0.004;
  constexpr double kDepth = 13;
  constexpr double kFarthestInSd = 1e4;
  const double top = frame->scales.empty() ? 0 : logDensityAt(proposal.centre());
  for (std::size_t k = 0; k < frame->scales.size(); ++k)
    for (const double sd : {-proposal.sd(k), proposal.sd(k)}) {
      const auto heights = [&](double z) {
        std::vector<double> scales(proposal.centre().begin(), proposal.centre().end());
        scales[k] += z * sd;
        spare->isNearRounding = false;
        return logDensityAt(scales) - top;
      };
      const Transect transect = walkOut(heights, 8, [&](const Transect &walked) {
        const auto [z, height] = walked.back();
        return height > -kDepth && !spare->isNearRounding && z < kFarthestInSd ? 1.3 * z : 0;
      });
      const auto [z, height] = transect.end()[-2];
      if (spare->isNearRounding && std::exp(height) * z > kLeastMass && std::isfinite(heights(z)))
        return true;
    }
  return false;
}

double WhitenedChain::publish(const Whitening::Frame &map, const Place &place) {
  whitening.enter(map);
  model.gradient.coordinates.write(place.point.position, state);
  model.gradient.refresh.run(state);
  return place.point.logDensity + map.logDensity;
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
  const std::span<const double> from = proposal.hasModes() && isOutlying()
                                           ? proposal.centre()
                                           : std::span<const double>(frame->scales);
  proposal.findModes(meanLogDensity, std::vector(from.begin(), from.end()), draws.size() > 1);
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
