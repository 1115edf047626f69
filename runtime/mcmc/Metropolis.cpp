#include "runtime/mcmc/Metropolis.h"

#include "runtime/mcmc/Archive.h"
#include "runtime/model/Coordinates.h"

namespace lacewing::runtime {
namespace {

/// The current densities cost one evaluation, which several proposals then share.
constexpr int kProposals = 4;

class Metropolis final : public Sampler {
public:
  Metropolis(State &chain, std::shared_ptr<const Conditionals> shared, std::optional<double> width)
      : Sampler(chain), target(std::move(shared)), tuned(!width) {
    for (const Conditionals::Colour &colour : target->colours) {
      std::vector<Member> &group = groups.emplace_back(colour.members.size());
      for (std::size_t k = 0; k < group.size(); ++k) {
        group[k].coordinates.add(target->space, colour.members[k], *target->bounds);
        group[k].position.resize(group[k].coordinates.size());
        group[k].proposal = group[k].position;
        group[k].scale = width.value_or(1);
      }
    }
  }

  void beginWarmup(int iterations) override {
    Sampler::beginWarmup(iterations);
    warmupLength = iterations;
  }

private:
  struct Member {
    Coordinates coordinates;
    std::vector<double> position;
    std::vector<double> proposal;
    double scale = 1;
    double logDensity = 0;
    double logJacobian = 0;
  };

  void transferTuning(Archive &archive) override {
    archive(warmupLength);
    for (std::vector<Member> &group : groups)
      for (Member &member : group)
        archive(member.scale);
  }

  void move() override {
    for (std::size_t k = 0; k < groups.size(); ++k)
      update(target->colours[k], groups[k]);
  }

  void update(const Conditionals::Colour &colour, std::span<Member> members) {
    const std::span<const double> densities = target->current(colour, state);
    for (std::size_t k = 0; k < members.size(); ++k) {
      Member &member = members[k];
      member.coordinates.read(state, member.position);
      member.logDensity = densities[k] + member.coordinates.write(member.position, state);
    }
    for (int round = 0; round < (tuned ? kProposals : 1); ++round) {
      for (Member &member : members) {
        for (std::size_t j = 0; j < member.position.size(); ++j)
          member.proposal[j] = member.position[j] + member.scale * state.random.normal();
        member.logJacobian = member.coordinates.write(member.proposal, state);
      }
      target->evaluate(colour, state);
      tally.invalid += std::ranges::count(densities, -INFINITY);
      for (std::size_t k = 0; k < members.size(); ++k)
        decide(members[k], densities[k] + members[k].logJacobian);
    }
    for (const Member &member : members)
      member.coordinates.write(member.position, state);
    colour.refresh.run(state);
  }

  void decide(Member &member, double logDensity) {
    const bool accepted = logDensity - member.logDensity > -state.random.exponential();
    ++tally.proposals;
    if (accepted) {
      ++tally.accepted;
      member.position.swap(member.proposal);
      member.logDensity = logDensity;
    }

    if (adapting > 0 && tuned) {
      const double gain = 1 / std::sqrt(1.0 + warmupLength - adapting);
      member.scale *=
          std::exp(gain * ((accepted ? 1 : 0) - (member.position.size() > 1 ? 0.234 : 0.44)));
    }
  }

  std::shared_ptr<const Conditionals> target;
  const bool tuned;
  std::vector<std::vector<Member>> groups;
  int warmupLength = 0;
};

} // namespace

SamplerFactory metropolisSampler(Conditionals conditionals, std::optional<double> width) {
  return factoryOf<Metropolis>(std::move(conditionals), width);
}

} // namespace lacewing::runtime
