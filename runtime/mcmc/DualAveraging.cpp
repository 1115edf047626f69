#include "runtime/mcmc/DualAveraging.h"

#include <cmath>

namespace lacewing::runtime {
namespace {

constexpr double kDamping = 0.2;
constexpr double kDelay = 10;
constexpr double kForgetting = 0.75;

} // namespace

void DualAveraging::restart(double initialStep) {
  count_ = 0;
  surplus_ = 0;
  logInitial_ = logCurrent_ = logAveraged_ = std::log(initialStep);
}

void DualAveraging::observe(double acceptance) {
  ++count_;
  surplus_ += acceptance - target_;
  logCurrent_ = logInitial_ + std::sqrt(count_) / (kDamping * (count_ + kDelay)) * surplus_;
  logAveraged_ += std::pow(count_, -kForgetting) * (logCurrent_ - logAveraged_);
}

double DualAveraging::current() const { return std::exp(logCurrent_); }
double DualAveraging::averaged() const { return std::exp(logAveraged_); }

} // namespace lacewing::runtime
