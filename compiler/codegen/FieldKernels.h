#pragma once
#include "compiler/analysis/LatentField.h"
#include "compiler/codegen/Workshop.h"
#include "runtime/model/Field.h"

namespace lacewing {

/// The design matrices of a field and the derivatives of its terms. Only a latent Gaussian model
/// gets the value of the log density, which a Gaussian draw does not need.
[[nodiscard]] runtime::FieldModel buildField(Workshop &workshop, const LatentField &field,
                                             FieldKind kind);

} // namespace lacewing
