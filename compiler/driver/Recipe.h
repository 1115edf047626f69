#pragma once
#include "compiler/driver/Study.h"

namespace lacewing {

/// The totals to which a finished fit is taken further, as `--draws` and `--ess` give them.
struct Extension {
  std::optional<std::int64_t> draws;
  std::optional<double> ess;

  bool operator==(const Extension &) const = default;
};

/// How a fit was made, so that it can be made again. It holds the text of the model, which users go
/// on editing, but only the checksums of the data, which may be private.
struct Recipe {
  struct Input {
    std::string path;
    std::string checksum;
    std::optional<std::string> text;

    /// It came from the prompt, and has a name such as `<model>` in place of a file.
    [[nodiscard]] bool isTyped() const { return path.starts_with('<'); }
  };
  /// Those of the command line, from the subcommand on.
  std::vector<std::string> arguments;
  /// The places from which relative paths may start.
  std::vector<std::filesystem::path> directories;
  std::vector<Input> inputs;
  std::vector<Extension> extensions;

  /// Reads a file, and adds it to `inputs`.
  Source record(const std::filesystem::path &path, InputKind kind);
  void add(const SourceFile &file, InputKind kind);
  /// One of `inputs`, as it was. Throws InputError if it is gone or has changed.
  [[nodiscard]] Source recall(const std::filesystem::path &path) const;
  /// The same, but from the file system even if its text is at hand.
  [[nodiscard]] Source reread(const Input &input) const;
};

} // namespace lacewing
