#pragma once
#include "compiler/bind/Bind.h"

#include <filesystem>

namespace lacewing {

/// A model with its data, as they were read.
struct Study {
  Source text;
  /// Files of distributions and functions.
  std::vector<Source> includes;
  ast::File file;
  Dataset data;
  BindOptions binding;

  /// Sets `file` from `text` and `includes`. Throws InputError.
  void parse();
};

/// The files that the command line names.
struct ModelRequest {
  std::filesystem::path model;
  std::vector<std::filesystem::path> data;
  std::vector<std::filesystem::path> includes;
  std::vector<std::filesystem::path> inits;
  /// Such as "N=100".
  std::vector<std::string> settings;
  ElementOrder order = ElementOrder::Detect;
  BindOptions binding;
};

enum class InputKind { Model, Data };
using ReadInput = std::function<Source(const std::filesystem::path &, InputKind)>;

/// These throw InputError.
[[nodiscard]] Study readStudy(const ModelRequest &request, const ReadInput &read,
                              Warnings &warnings);
[[nodiscard]] std::vector<Dataset> readInits(const ModelRequest &request, const ReadInput &read,
                                             Warnings &warnings);

} // namespace lacewing
