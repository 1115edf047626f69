#pragma once
#include "compiler/analysis/LatentField.h"

namespace lacewing {

/// The field, its sparsity and the hyperparameters, as indented lines.
[[nodiscard]] std::string explainInla(const Dependence &dependence, const LatentField &field);

} // namespace lacewing
