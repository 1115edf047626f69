#pragma once
#include "compiler/data/Dataset.h"

#include <filesystem>
#include <span>

/// Arrays as text that lacewing, R and the program that defined the form can all read.
namespace lacewing::script {

using Arrays = decltype(Dataset::arrays);

/// `c(1,NA,2.5)`
[[nodiscard]] std::string rVector(std::span<const double> values);
/// As JAGS writes them.
[[nodiscard]] std::string rDump(const Arrays &arrays);
/// As OpenBUGS does, with the last index fastest.
[[nodiscard]] std::string bugsList(const Arrays &arrays);

} // namespace lacewing::script
