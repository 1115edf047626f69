#pragma once
#include "compiler/script/CompiledModel.h"
#include "runtime/output/Coda.h"

/// The draws that a command reports, and the verdict on them.
namespace lacewing::script {

/// The iterations and chains that BUGS is to report, all counted from 1.
struct Window {
  std::int64_t firstIteration = 1;
  std::int64_t lastIteration = INT64_MAX;
  std::int64_t thin = 1;
  std::int64_t firstChain = 1;
  std::int64_t lastChain = INT64_MAX;
};

struct Trace : runtime::CodaTrace {
  const Monitor *monitor = nullptr;
  std::size_t element = 0;
  /// The draws, where the window thins them; others are seen in the monitor's own.
  std::shared_ptr<std::vector<std::vector<double>>> thinned;
  runtime::Summary summary;
};

/// The elements of `variable`, or of all for `*`, that monitors of that type have draws of, each
/// once.
[[nodiscard]] std::vector<Trace> findTraces(CompiledModel &model, std::string_view variable,
                                            std::string_view type, const Window &window = {});

/// On the chains, on the traces, and on the number of draws behind some running means.
[[nodiscard]] Verdict judgeDraws(const CompiledModel &model, std::span<const Trace> traces,
                                 std::span<const Monitor *const> averaged = {});

/// Throws std::system_error.
void writeTraces(const std::string &index, const std::string &chainStem, std::size_t firstNumber,
                 std::span<const Trace> traces, char separator);

} // namespace lacewing::script
