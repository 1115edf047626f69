#pragma once
#include "compiler/data/Dataset.h"

/// Models with simulated data, at the sizes for which hand-written kernels have been timed.
namespace lacewing::benchmarks {

struct Case {
  std::string model;
  Dataset data;
};

/// Logistic regression on 25 covariates.
Case logistic(int rows);
/// Poisson regression with an effect for each row.
Case poissonIid(int rows);
/// A logit model with crossed effects: rows / 40 subjects and 50 items.
Case crossed(int rows);

} // namespace lacewing::benchmarks
