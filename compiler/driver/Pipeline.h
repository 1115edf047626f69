#pragma once
#include "compiler/bind/Bind.h"

#include <filesystem>

namespace lacewing {

struct ModelRequest {
  std::filesystem::path model;
  std::vector<std::filesystem::path> data;
  /// Files of distributions and functions.
  std::vector<std::filesystem::path> includes;
  /// Such as "N=100".
  std::vector<std::string> settings;
  ElementOrder order = ElementOrder::Detect;
  BindOptions binding;
};

[[nodiscard]] Dataset readDataset(const ModelRequest &request, Warnings &warnings);
[[nodiscard]] ast::File readModel(const ModelRequest &request, const Dataset &data);

/// The passes from syntax to the program that is planned, in order. Throws InputError.
[[nodiscard]] ir::Program compileProgram(const ast::File &file, const Dataset &data,
                                         const BindOptions &options, Warnings &warnings,
                                         bool keepObservations = false);

/// The passes that need to know what will be reported. Returns `program`.
const ir::Program &specialiseProgram(ir::Program &program, std::span<const ir::Cell> monitored);

} // namespace lacewing
