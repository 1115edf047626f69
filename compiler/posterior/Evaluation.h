#pragma once
#include "compiler/codegen/Jit.h"
#include "compiler/driver/Fit.h"
#include "compiler/driver/Pipeline.h"
#include "runtime/output/Series.h"

namespace lacewing {

/// The program of a study that has been fitted, so that its warnings have been seen.
[[nodiscard]] ir::Program compileAgain(const Study &study, const Needs &needs = {});

/// By place in a draw, its cell in `program`; negative where the program has no such element.
[[nodiscard]] std::vector<ir::Cell> cellsOf(const ir::Program &program, const JointDraws &draws);

/// Computes some nodes of a model from draws of its parameters, and simulates those that no data
/// inform and no draw gives.
class Evaluation {
public:
  /// `layout` says what a draw holds. Throws InputError if `wanted` needs a parameter that it
  /// lacks.
  Evaluation(const ir::Program &program, std::vector<ir::Cell> wanted, const JointDraws &layout,
             std::uint64_t seed = 0);

  /// The wanted values, until the next call. `stream` picks the random numbers.
  std::span<const double> at(std::span<const double> draw, std::uint64_t stream);
  /// Whether they depend on that cell.
  [[nodiscard]] bool reads(ir::Cell cell) const { return read[cell]; }

private:
  Jit jit;
  std::vector<ir::Cell> results;
  std::vector<bool> read;
  /// Places in a draw, and their cells.
  std::vector<std::pair<std::int32_t, ir::Cell>> inputs;
  runtime::Routine routine;
  runtime::State state;
  std::vector<double> values;
};

/// Each of `cells` at every draw. Throws InputError as Evaluation does.
[[nodiscard]] std::vector<runtime::Series> evaluateCells(const ir::Program &program,
                                                         std::span<const ir::Cell> cells,
                                                         const JointDraws &draws,
                                                         std::uint64_t seed);

} // namespace lacewing
