#pragma once
#include "compiler/cli/Invocation.h"
#include "compiler/posterior/Redraw.h"

namespace lacewing {

/// A fit in a folder, with the way back to its model and data. Any member may throw InputError.
class KeptFit {
public:
  explicit KeptFit(std::filesystem::path place);

  /// The study and the options that it was made from.
  struct Origin {
    Study study;
    FitOptions options;
    std::optional<double> maxSeconds;
  };
  [[nodiscard]] const Origin &origin();

  /// Its draws with those of all its parameters. Unless all were monitored, it is made again.
  [[nodiscard]] Drawn drawn(Warnings &warnings);

  const std::filesystem::path folder;
  /// At first without its draws.
  Fit fit;

private:
  std::optional<Origin> lazyOrigin;
};

} // namespace lacewing
