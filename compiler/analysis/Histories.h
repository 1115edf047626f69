#pragma once
#include "compiler/analysis/StateCases.h"
#include "runtime/mcmc/TableSum.h"

namespace lacewing {

/// Small sets of linked discrete cells, each as one variable whose states are the combinations that
/// are possible. An animal in an open population has a few: it enters once and leaves once.
struct Histories {
  StateCases cases;
  /// By variable.
  std::vector<runtime::TableSum::History> lists;
};

/// Nothing if a set is large, or listing the combinations would take too long.
[[nodiscard]] std::optional<Histories> findHistories(const Dependence &dependence,
                                                     const UnknownSet &group);

} // namespace lacewing
