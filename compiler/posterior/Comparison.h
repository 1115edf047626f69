#pragma once
#include "compiler/driver/Fit.h"

namespace lacewing {

struct Candidate {
  std::string name;
  DrawnCriteria criteria;
  Verdict verdict;
};

/// A table of the fits, best first by leave-one-out prediction, and what it shows. Throws
/// InputError if they are not fits of the same observations.
[[nodiscard]] std::string compareFits(std::vector<Candidate> fits);

} // namespace lacewing
