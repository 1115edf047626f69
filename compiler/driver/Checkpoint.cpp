#include "compiler/driver/Checkpoint.h"

#include "compiler/driver/FolderWriter.h"
#include "compiler/driver/RunRecord.h"
#include "runtime/mcmc/Archive.h"
#include "runtime/output/FieldWriter.h"

#include <fmt/format.h>
#include <link.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/xxhash.h>
#include <llvm/TargetParser/Host.h>

#include <fstream>

namespace lacewing {
namespace {

namespace fs = std::filesystem;

/// The file is this, then the state, then the checksum of both.
struct Heading {
  std::uint64_t platform = 0;
  std::uint64_t recipe = 0;
};

/// The checksum runs over chunks of this many bytes.
constexpr std::size_t kChunk = 1 << 16;

std::uint64_t hashed(std::string_view bytes, std::uint64_t before = 0) {
  return llvm::xxh3_64bits(llvm::arrayRefFromStringRef(bytes)) + 0x9E3779B97F4A7C15 * before;
}

/// The layout of the state goes with the build, and generated code with the processor.
std::uint64_t platformKey() {
  std::uint64_t key = hashed(llvm::sys::getHostCPUName(), hashed(version()));
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    key += feature.getValue() ? hashed(feature.getKey()) : 0;
  // The program comes first, and its notes hold the linker's hash of it.
  const auto addNotes = [](dl_phdr_info *program, std::size_t, void *place) {
    std::uint64_t &sum = *static_cast<std::uint64_t *>(place);
    for (const auto &segment : std::span(program->dlpi_phdr, program->dlpi_phnum))
      if (segment.p_type == PT_NOTE)
        sum = hashed(
            {std::bit_cast<const char *>(program->dlpi_addr + segment.p_vaddr), segment.p_memsz},
            sum);
    return 1;
  };
  dl_iterate_phdr(addNotes, &key);
  return key;
}

/// That of the recipe without its extensions, and then with one more at a time.
std::vector<std::uint64_t> recipeKeys(const Recipe &recipe, std::uint64_t seed) {
  std::uint64_t key = seed;
  for (const std::string &argument : recipe.arguments)
    key = hashed(argument, key);
  for (const Recipe::Input &input : recipe.inputs)
    key = hashed(input.checksum, key);
  std::vector keys{key};
  for (const auto &[draws, ess] : recipe.extensions)
    keys.push_back(hashed(fmt::format("{} {}", draws.value_or(0), ess.value_or(0)), keys.back()));
  return keys;
}

void writeState(const fs::path &path, Heading heading, Fitter &fitter, bool flush) {
  runtime::FieldWriter file(path);
  std::string chunk;
  std::uint64_t checksum = 0;
  const auto endChunk = [&] {
    checksum = hashed(chunk, checksum);
    file.verbatim(chunk);
    chunk.clear();
  };
  runtime::Archive archive(false, [&](std::span<std::byte> bytes) {
    while (!bytes.empty()) {
      if (chunk.size() == kChunk)
        endChunk();
      const std::size_t count = std::min(bytes.size(), kChunk - chunk.size());
      chunk.append(reinterpret_cast<const char *>(bytes.data()), count);
      bytes = bytes.subspan(count);
    }
  });
  archive(heading, fitter);
  endChunk();
  file.verbatim({reinterpret_cast<const char *>(&checksum), sizeof checksum});
  if (flush)
    file.sync();
  file.close();
}

bool isIntact(std::ifstream &file, std::uintmax_t size) {
  std::uint64_t checksum = 0, expected = 0;
  if (size < sizeof(Heading) + sizeof checksum)
    return false;
  std::string chunk;
  for (size -= sizeof checksum; size > 0 && file; size -= chunk.size()) {
    chunk.resize(std::min<std::uintmax_t>(size, kChunk));
    file.read(chunk.data(), std::ssize(chunk));
    checksum = hashed(chunk, checksum);
  }
  return file.read(reinterpret_cast<char *>(&expected), sizeof expected) && checksum == expected;
}

} // namespace

void saveCheckpoint(const fs::path &path, Fitter &fitter, const Recipe &recipe, bool flush) {
  const fs::path draft = path.string() + kept::kDraft;
  try {
    writeState(draft, {platformKey(), recipeKeys(recipe, fitter.options.seed).back()}, fitter,
               flush);
  } catch (const std::system_error &) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
  fs::rename(draft, path);
}

Checkpoint loadCheckpoint(const fs::path &path, Fitter &fitter, const Recipe &recipe) {
  if (std::error_code absent; !fs::is_regular_file(path, absent))
    return Checkpoint::Absent;
  std::ifstream file(path, std::ios::binary);
  if (!isIntact(file, fs::file_size(path)))
    return Checkpoint::Damaged;
  file.seekg(0);
  runtime::Archive archive(true, [&](std::span<std::byte> bytes) {
    if (!file.read(reinterpret_cast<char *>(bytes.data()), std::ssize(bytes)))
      throw std::system_error(std::make_error_code(std::errc::io_error),
                              "cannot read " + path.string());
  });
  Heading heading;
  archive(heading);
  if (std::ranges::count(recipeKeys(recipe, fitter.options.seed), heading.recipe) == 0)
    return Checkpoint::OfAnotherFit;
  if (heading.platform != platformKey())
    return Checkpoint::Foreign;
  archive(fitter);
  return Checkpoint::Loaded;
}

} // namespace lacewing
