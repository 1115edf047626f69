#include "compiler/ir/Verifier.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace lacewing::ir {
namespace {

struct PlateCheck {
  const Program &program;
  int origin;
  std::int64_t count;

  void expect(bool holds, std::string_view what) const {
    if (!holds)
      throw std::logic_error(
          fmt::format("broken IR for {}: {}", program.origins[origin].target, what));
  }

  void cells(const Expr &base, std::int32_t farthest = 0) const {
    expect(base.isData() && base->range.whole, "an address is not a known whole number");
    expect(base->range.lower >= 0 && base->range.upper + farthest < program.cellCount(),
           "an access leaves memory");
  }

  void expressions(const std::vector<Expr> &roots) const {
    expect(count > 0, "a plate is empty");
    for (const Expr &node : nodesOf(roots)) {
      expect(!node.is(Op::Counter) && !node.is(Op::Read), "an expression is not bound");
      expect(!node->column || node->column->size == count, "a column has the wrong length");
      if (!node.is(Op::Load))
        continue;
      expect(node->candidates || node[1].is(0), "a stochastic index has no candidates");
      cells(node[0], node->candidates ? std::ranges::max(*node->candidates) : 0);
    }
  }
};

void verifyComputations(const Program &program, std::span<const Computation> plates) {
  std::vector<bool> written(program.cellCount());
  for (const Computation &plate : plates) {
    const PlateCheck check{program, plate.origin, plate.count};
    check.expressions({plate.value, plate.target});
    check.expect(plate.stored || !plate.block, "a block could be inlined");
    if (plate.block)
      check.expect(std::ssize(plate.block->results) == plate.count, "a block has the wrong length");
    else
      check.cells(plate.target);
    for (std::int64_t instance = 0; instance < plate.count; ++instance)
      plate.forEachWrite(instance, [&](Cell cell) {
        check.expect(!written[cell], "a cell is computed twice");
        check.expect(program.roles[cell] != Role::Data, "data are overwritten");
        written[cell] = true;
      });
  }
}

} // namespace

void verify(const Program &program) {
  verifyComputations(program, program.computations);
  verifyComputations(program, program.centres);
  verifyComputations(program, program.draws);
  for (const Density &plate : program.densities)
    PlateCheck{program, plate.origin, plate.count}.expressions(
        {plate.node, plate.value, plate.domain, plate.support});
  for (const Unknown &unknown : program.unknowns)
    PlateCheck{program, unknown.origin, 1}.expect(
        std::ranges::all_of(unknown.members.cells,
                            [&](Cell cell) { return program.roles[cell] == Role::Parameter; }),
        "an unknown holds a cell that is no parameter");
}

} // namespace lacewing::ir
