#pragma once
#include "runtime/model/State.h"

#include <functional>

namespace lacewing::runtime {

/// The instances that a kernel is to run on, in order. A kernel made for a whole plate gets none.
struct Selection {
  std::vector<std::int32_t> instances;
  /// For each instance, the cell to which it adds its result, where the kernel asks for one.
  std::vector<Cell> owners;
};

/// One loop over the instances of a plate: generated code, or else a function of the host.
struct Kernel {
  using Native = void(double *memory, const std::int32_t *instances, const Cell *owners,
                      std::int64_t count);
  Native *native = nullptr;
  std::function<void(State &, const Selection &)> host;
};

/// Kernels to run in order. This is all that the runtime knows of a model.
class Routine {
public:
  void add(std::shared_ptr<const Kernel> kernel, Selection selection = {}) {
    calls.push_back({std::move(kernel), std::move(selection)});
  }
  void append(const Routine &more) {
    calls.insert(calls.end(), more.calls.begin(), more.calls.end());
  }
  [[nodiscard]] bool empty() const { return calls.empty(); }

  void run(State &state) const {
    for (const auto &[kernel, selection] : calls) {
      if (kernel->native)
        kernel->native(state.memory(), selection.instances.data(), selection.owners.data(),
                       std::ssize(selection.instances));
      else
        kernel->host(state, selection);
    }
  }

private:
  struct Call {
    std::shared_ptr<const Kernel> kernel;
    Selection selection;
  };
  std::vector<Call> calls;
};

/// A routine that adds up a sum in one cell.
struct Total {
  Routine routine;
  Cell result = 0;

  double evaluate(State &state) const {
    state[result] = 0;
    routine.run(state);
    return state[result];
  }
};

} // namespace lacewing::runtime
