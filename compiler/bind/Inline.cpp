#include "compiler/bind/Inline.h"

#include "compiler/bind/Resolve.h"
#include "compiler/ir/Schedule.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

constexpr std::size_t kMostNodes = 1000;

void rewrite(Density &plate, Rewriter &rewriter) { plate.rewrite(rewriter); }
void rewrite(Computation &plate, Rewriter &rewriter) { plate.value = rewriter(plate.value); }

class Inliner {
public:
  explicit Inliner(Cell cellCount) : sources(cellCount) {}

  /// The computations so far, with everything inlined into them.
  std::vector<Computation> done;

  void add(const Computation &plate) {
    for (Computation &piece : expand(plate)) {
      for (std::int32_t k = 0; !piece.stored && k < piece.count; ++k)
        sources[piece.target.wholeAt(k)] = {static_cast<std::int32_t>(done.size()), k};
      done.push_back(std::move(piece));
    }
  }

  template <class Plate>
  std::vector<Plate> expand(const Plate &plate) const {
    std::vector<Plate> pieces{plate};
    for (std::size_t next = 0; next < pieces.size();) {
      const auto groups = splitFor(pieces[next], bind::kMostPieces + 1 - std::ssize(pieces));
      if (groups.empty()) {
        substitute(pieces[next++]);
        continue;
      }
      for (std::size_t group = 1; group < groups.size(); ++group)
        pieces.push_back(pieces[next].restrictedTo(groups[group]));
      pieces[next] = pieces[next].restrictedTo(groups[0]);
    }
    return pieces;
  }

private:
  /// For each instance, the plate that may be inlined at `access`, or -1.
  [[nodiscard]] Expr sourcePlates(const Expr &access) const {
    if (access->candidates)
      return -1.0;
    return tabulate(access[0]->uniform ? 1 : access[0]->column->size,
                    [&](std::int64_t k) { return sources[access[0].wholeAt(k)].plate; });
  }

  template <class Plate>
  std::vector<std::vector<std::int32_t>> splitFor(const Plate &plate,
                                                  std::int64_t mostPieces) const {
    for (const Expr &access : loadsOf(plate.roots()))
      if (const Expr source = sourcePlates(access); !source->uniform)
        if (const std::optional<Grouping> grouping = groupBy({source}, plate.count, mostPieces))
          return grouping->members();
    return {};
  }

  template <class Plate>
  void substitute(Plate &plate) const {
    ExprMap<Expr> replacements;
    std::vector<Expr> contents = plate.roots();
    for (const Expr &access : loadsOf(plate.roots())) {
      const Expr source = sourcePlates(access);
      if (!source->uniform || source.is(-1))
        continue;
      const Computation &writer = done[source.wholeAt(0)];
      Expr value = writer.value;
      if (access[0] != writer.target) {
        std::vector<std::int32_t> instances(access[0]->uniform ? 1 : plate.count);
        for (std::int32_t k = 0; k < std::ssize(instances); ++k)
          instances[k] = sources[access[0].wholeAt(k)].index;
        value = gathering(instances)(value);
      }
      contents.push_back(value);
      if (nodesOf(contents).size() > kMostNodes)
        contents.pop_back();
      else
        replacements.emplace(access, value);
    }
    Rewriter replace = substitution(std::move(replacements));
    rewrite(plate, replace);
  }

  std::vector<Instance> sources;
};

} // namespace

void inlineComputations(Program &program) {
  Inliner inliner(program.cellCount());
  const std::vector<Computation> &plates = program.computations;
  for (const Component &group : components(Writers(plates).needs(plates)))
    for (const int vertex : group.vertices) {
      Computation plate = plates[vertex];
      plate.stored |= group.cyclic;
      inliner.add(plate);
    }
  std::vector<Density> densities;
  for (const Density &density : program.densities)
    std::ranges::move(inliner.expand(density), std::back_inserter(densities));
  program.densities = std::move(densities);
  program.computations = std::move(inliner.done);
}

} // namespace lacewing
