#include "runtime/mcmc/Nuts.h"

#include "runtime/mcmc/Archive.h"

#include <algorithm>
#include <cassert>

namespace lacewing::runtime {
namespace {

/// Each transition's step size is within this fraction of the tuned one. On a nearly normal target
/// a fixed step can keep time with the orbit, so that U-turns are missed or the chain barely moves.
constexpr double kJitter = 0.15;
/// The search for a step size stops at 2 to this power, or its inverse, times where it began.
constexpr int kMostDoublings = 100;

} // namespace

Nuts::Nuts(std::size_t dimension, NutsOptions options)
    : options_(options), estimator_(dimension, std::min(options.denseCount, dimension)),
      trajectory_(estimator_.metric(), options.maxDepth), averaging_(options.targetAcceptance) {
  assert(options.maxDepth >= 1 && options.maxDepth <= 30);
}

void Nuts::beginWarmup(int iterations) {
  schedule_ = WarmupSchedule(iterations, tuned_);
  averaging_.restart(stepSize_);
}

void Nuts::restartMetric() {
  estimator_.reset();
  trajectory_.setMetric(estimator_.metric());
  stepSize_ = 1;
  needsStepSearch_ = true;
  hasPoint_ = tuned_ = false;
  beginWarmup(schedule_.remaining());
}

NutsReport Nuts::step(Target &target, std::span<double> position, Random &random,
                      bool targetChanged) {
  assert(position.size() == trajectory_.position().size());
  if (targetChanged || !hasPoint_)
    hasPoint_ = trajectory_.place(target, position);

  NutsReport report{.divergent = true, .logDensity = trajectory_.logDensity()};
  if (hasPoint_) {
    if (needsStepSearch_)
      searchStepSize(target, random);
    const double jittered = stepSize_ * (1 + kJitter * (2 * random.uniform() - 1));
    report = trajectory_.move(target, random, jittered, schedule_.limitDepth(options_.maxDepth));
    std::ranges::copy(trajectory_.position(), position.begin());
  }
  if (warmingUp())
    adapt(target, report);
  return report;
}

/// Doubles or halves to the largest step that is usually accepted, after Algorithm 4 of Hoffman and
/// Gelman (2014).
void Nuts::searchStepSize(Target &target, Random &random) {
  const auto accepts = [&](double step) { return trajectory_.tryStep(target, random, step) > 0.5; };
  if (accepts(stepSize_)) {
    for (int i = 0; i < kMostDoublings && accepts(2 * stepSize_); ++i)
      stepSize_ *= 2;
  } else {
    stepSize_ /= 2;
    for (int i = 1; i < kMostDoublings && !accepts(stepSize_); ++i)
      stepSize_ /= 2;
  }
  averaging_.restart(stepSize_);
  needsStepSearch_ = false;
}

void Nuts::adapt(Target &target, const NutsReport &report) {
  if (hasPoint_) {
    averaging_.observe(report.acceptance);
    stepSize_ = averaging_.current();
    if (schedule_.inWindow())
      estimator_.observe(trajectory_.position(), trajectory_.gradient());
  }
  const bool early = schedule_.inShortWindow();
  if (schedule_.advance()) {
    if (early && hasPoint_)
      estimator_.probe(target, trajectory_.position(), trajectory_.gradient(), stepSize_);
    estimator_.update();
    trajectory_.setMetric(estimator_.metric());
    // An early metric may differ from the last by orders of magnitude, and a late one hardly does.
    stepSize_ = averaging_.averaged();
    averaging_.restart(stepSize_);
    needsStepSearch_ = early;
  }
  if (!warmingUp()) {
    stepSize_ = averaging_.averaged();
    tuned_ = true;
  }
}

void Nuts::transfer(Archive &archive) {
  archive(options_, estimator_, trajectory_, schedule_, averaging_, stepSize_, needsStepSearch_,
          hasPoint_, tuned_);
  if (archive.loading)
    trajectory_.setMetric(estimator_.metric());
}

} // namespace lacewing::runtime
