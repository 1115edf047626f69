#include "compiler/ir/Loop.h"

#include <algorithm>

namespace lacewing::ir {

std::vector<Expr> Loop::roots() const {
  std::vector<Expr> roots;
  for (const Effect &effect : effects)
    roots.insert(roots.end(), {effect.value, effect.place[0], effect.place[1]});
  return roots;
}

std::shared_ptr<const runtime::Kernel> Backend::compile(const Loop &loop) {
  std::size_t hash = loop.count;
  for (const Effect &effect : loop.effects)
    hash = hash * 31 + effect.value->hash + effect.place->hash;
  for (auto [entry, end] = compiled.equal_range(hash); entry != end; ++entry)
    if (entry->second.first == loop)
      return entry->second.second;
  return compiled.emplace(hash, std::pair(loop, translate(loop)))->second.second;
}

std::shared_ptr<const runtime::Kernel>
hostKernel(std::int64_t count, std::function<void(runtime::State &, std::int32_t)> run) {
  auto kernel = std::make_shared<runtime::Kernel>();
  kernel->host = [count, run = std::move(run)](runtime::State &state,
                                               const runtime::Selection &selection) {
    for (const std::int32_t instance : selection.instances)
      run(state, instance);
    if (selection.instances.empty())
      for (std::int32_t instance = 0; instance < count; ++instance)
        run(state, instance);
  };
  return kernel;
}

runtime::Routine compileStages(Backend &backend, std::span<const Computation> plates,
                               std::span<const Stage> stages) {
  runtime::Routine routine;
  // A run of scalar statements that do not read each other shares a kernel.
  constexpr std::size_t kMostScalars = 16;
  Loop scalars{1, {}};
  const auto flush = [&] {
    if (!scalars.effects.empty())
      routine.add(backend.compile(scalars));
    scalars.effects.clear();
  };
  for (const Stage &stage : stages) {
    const Computation &plate = plates[stage.plate];
    const bool scalar = !plate.block && plate.count == 1;
    if (!scalar || scalars.effects.size() == kMostScalars ||
        std::ranges::any_of(loadsOf({plate.value}), [&](const Expr &access) {
          return access->candidates ||
                 std::ranges::count(scalars.effects, load(access[0]), &Effect::place) > 0;
        }))
      flush();
    if (scalar) {
      scalars.effects.push_back(store(plate.target, plate.value));

      continue;
    }
    if (!plate.block) {
      routine.add(backend.compile(
                      {plate.count, {store(plate.target, plate.value)}, !stage.instances.empty()}),
                  {stage.instances, {}});
      continue;
    }
    std::vector<runtime::Routine> bodies;
    for (const std::vector<Computation> &body : plate.bodies)
      bodies.push_back(compilePlates(backend, body));
    routine.add(
        hostKernel(plate.count,
                   [block = plate.block, bodies](runtime::State &state, std::int32_t instance) {
                     block->evaluate(state, instance, bodies.empty() ? nullptr : &bodies[instance]);
                   }),
        {stage.instances, {}});
  }
  flush();
  return routine;
}

runtime::Routine compilePlates(Backend &backend, std::span<const Computation> plates) {
  return compileStages(backend, plates, schedule(plates));
}

runtime::Routine compileIndependent(Backend &backend, const std::vector<Loop> &loops) {
  // Compile time grows faster than the size of a function.
  constexpr std::size_t kMostNodes = 400;
  std::vector<Loop> fused;
  std::vector<std::size_t> sizes;
  for (const Loop &loop : loops) {
    if (loop.effects.empty())
      continue;
    const std::size_t size = nodesOf(loop.roots()).size();
    std::size_t host = 0;
    while (host < fused.size() &&
           (fused[host].count != loop.count || sizes[host] + size > kMostNodes))
      ++host;
    if (host == fused.size()) {
      fused.push_back({loop.count, {}});
      sizes.push_back(0);
    }
    std::ranges::copy(loop.effects, std::back_inserter(fused[host].effects));
    sizes[host] += size;
  }
  runtime::Routine routine;
  for (const Loop &loop : fused)
    routine.add(backend.compile(loop));
  return routine;
}

} // namespace lacewing::ir
