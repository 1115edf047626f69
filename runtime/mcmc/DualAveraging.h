#pragma once

namespace lacewing::runtime {

/// Steers a step size to a target acceptance rate by dual averaging, as in section 3.2 of Hoffman
/// and Gelman (2014), "The No-U-Turn sampler". After t observations,
///     log step = log initial + sqrt(t) / (damping (t + 10)) * sum(acceptance - target).
///
/// Unlike theirs it is centred on the initial step and damped more. Acceptance is concave in the
/// log step, so the average of widely swinging steps would accept well above the target.
class DualAveraging {
public:
  explicit DualAveraging(double targetAcceptance) : target_(targetAcceptance) {}

  void restart(double initialStep);
  void observe(double acceptance);

  /// The step to try next.
  [[nodiscard]] double current() const;
  /// The step to keep: an average of those tried that favours the recent ones.
  [[nodiscard]] double averaged() const;

private:
  double target_;
  int count_ = 0;
  double surplus_ = 0;
  double logInitial_ = 0;
  double logCurrent_ = 0;
  double logAveraged_ = 0;
};

} // namespace lacewing::runtime
