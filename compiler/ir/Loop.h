#pragma once
#include "compiler/ir/Schedule.h"

namespace lacewing::ir {

/// What one instance does to memory.
struct Effect {
  enum class Kind : std::uint8_t { Store, Add };
  Kind kind;
  /// A Load: the effect is on the cell `shift` after the one that it would read.
  Expr place;
  Expr value;
  Cell shift = 0;

  bool operator==(const Effect &) const = default;
};

[[nodiscard]] inline Effect store(const Expr &cell, const Expr &value) {
  return {Effect::Kind::Store, load(cell), value};
}
[[nodiscard]] inline Effect addTo(const Expr &cell, const Expr &value) {
  return {Effect::Kind::Add, load(cell), value};
}

/// The kernel IR: effects to apply at the instances of a plate.
struct Loop {
  std::int64_t count = 0;
  std::vector<Effect> effects;
  /// A listed loop runs one at a time over instances that the caller gives, and each may read what
  /// earlier ones wrote. Any other runs over all instances, which must not read each other's cells.
  bool listed = false;

  [[nodiscard]] std::vector<Expr> roots() const;
  bool operator==(const Loop &) const = default;
};

/// Turns loops into kernels.
class Backend {
public:
  virtual ~Backend() = default;
  /// The kernel may not run before the next call of finish(). Equal loops share one.
  [[nodiscard]] std::shared_ptr<const runtime::Kernel> compile(const Loop &loop);
  virtual void finish() {}

protected:
  [[nodiscard]] virtual std::shared_ptr<const runtime::Kernel> translate(const Loop &loop) = 0;

private:
  /// By hash.
  std::unordered_multimap<std::size_t, std::pair<Loop, std::shared_ptr<const runtime::Kernel>>>
      compiled;
};

/// A kernel that calls `run(state, instance)` on the listed instances, or else on all `count`.
[[nodiscard]] std::shared_ptr<const runtime::Kernel>
hostKernel(std::int64_t count, std::function<void(runtime::State &, std::int32_t)> run);

/// Runs the given stages of `plates`.
[[nodiscard]] runtime::Routine compileStages(Backend &backend, std::span<const Computation> plates,
                                             std::span<const Stage> stages);
/// Runs all of `plates`, in a valid order.
[[nodiscard]] runtime::Routine compilePlates(Backend &backend, std::span<const Computation> plates);
/// Runs loops that do not read each other's results. Those of one length are fused.
[[nodiscard]] runtime::Routine compileIndependent(Backend &backend, const std::vector<Loop> &loops);

} // namespace lacewing::ir
