#include "runtime/output/Coda.h"

#include "runtime/output/FieldWriter.h"

namespace lacewing::runtime {

void writeCoda(const std::filesystem::path &index, std::span<const std::filesystem::path> chains,
               std::span<const CodaTrace> traces, char separator) {
  FieldWriter lines(index, separator);
  std::size_t last = 0;
  for (const CodaTrace &trace : traces) {
    lines.text(trace.name);
    lines.text(std::to_string(last + 1));
    lines.text(std::to_string(last += trace.chains[0].size()));
    lines.endRow();
  }
  lines.close();
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    FieldWriter draws(chains[chain], separator);
    for (const CodaTrace &trace : traces)
      for (std::int64_t k = 0; const double value : trace.chains[chain]) {
        draws.text(std::to_string(trace.firstIteration + k++ * trace.thin));
        draws.number(value, "NaN");
        draws.endRow();
      }
    draws.close();
  }
}

} // namespace lacewing::runtime
