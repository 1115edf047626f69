#include "runtime/mcmc/Sampler.h"

#include "runtime/mcmc/Archive.h"

namespace lacewing::runtime {

void Sampler::transfer(Archive &archive) {
  archive(tally, startsTypical, farPlace, adapting);
  transferTuning(archive);
}

} // namespace lacewing::runtime
