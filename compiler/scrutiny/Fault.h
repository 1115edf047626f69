#pragma once
#include <string>

namespace lacewing {

/// Why a fit is not to be trusted, in the model's own names. Neither part ends with a full stop.
struct Fault {
  std::string cause;
  std::string advice;
};

} // namespace lacewing
