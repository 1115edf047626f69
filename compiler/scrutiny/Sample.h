#pragma once
#include "compiler/analysis/Dependence.h"
#include "runtime/mcmc/Convergence.h"

namespace lacewing {

/// The draws of a run, as the diagnoses see them.
struct Sample {
  const Dependence &dependence;
  const runtime::Chains &chains;
  const runtime::Assessment &assessment;
  /// The model's cells among the recorded ones, with the monitors first. The log density follows.
  std::span<const ir::Cell> cells;
  std::size_t monitored = 0;

  [[nodiscard]] std::string nameOf(std::size_t k) const;
  /// It is a scalar parameter on the real line or a part of it.
  [[nodiscard]] bool isReal(std::size_t k) const;
  /// A few hundred of its draws, transformed and less the mean of their chain.
  [[nodiscard]] std::vector<double>
  deviations(std::size_t k, const std::function<double(double)> &transform) const;
  /// The same on its unconstrained scale.
  [[nodiscard]] std::vector<double> deviations(std::size_t k) const;
};

} // namespace lacewing
