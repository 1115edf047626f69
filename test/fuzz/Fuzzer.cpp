// libFuzzer's entry points. usage: fuzzer --target=NAME [libFuzzer's arguments]
#include "compiler/bind/Builtins.h"
#include "test/fuzz/Targets.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

extern "C" std::size_t LLVMFuzzerMutate(char *data, std::size_t size, std::size_t mostSize);

namespace lacewing::fuzz {
namespace {

const Target *chosenTarget = nullptr;

/// A few bytes can ask for millions of values, which is legal but slow. So while an input is read,
/// memory runs out early, which the product reports as it does a fault of the input.
constexpr std::size_t kLargestAllocation = 1 << 18;
thread_local bool memoryIsShort = false;

/// Words and numbers, or else lines.
std::vector<std::string_view> piecesOf(std::string_view text, bool lines) {
  const auto belongs = [&](unsigned char byte) {
    return lines ? byte != '\n' : std::isalnum(byte) || byte == '.' || byte == '_';
  };
  std::vector<std::string_view> pieces;
  for (auto end = text.begin(); end != text.end();) {
    const auto begin = std::find_if(end, text.end(), belongs);
    end = std::find_if_not(begin, text.end(), belongs);
    pieces.emplace_back(begin, end);
  }
  return pieces;
}

std::vector<std::string> namesOfFunctions() {
  std::vector<std::string> names = ir::Library().names(ir::Library::Kind::Function);
  std::ranges::copy(bind::builtinNames(), std::back_inserter(names));
  return names;
}

/// Changes a word or a line so that the syntax often stays valid, as changes of bytes seldom do.
std::string mutateText(std::string_view text, unsigned seed) {
  static const std::vector<std::string> functions = namesOfFunctions();
  static const std::vector<std::string> distributions =
      ir::Library().names(ir::Library::Kind::Distribution);
  static constexpr std::array kValues{
      "0",   "1",   "2",   "9", "70",  "-1", "0.5",    "3e9", "1e300", "-1e300", "(1/0)", "(0/0)",
      "1:2", "2:1", "1:9", "",  "1,1", "NA", "c(1,2)", "Inf", "null",  "\"a\"",  "[]"};
  std::mt19937 random(seed);
  const auto anyOf = [&](const auto &items) { return std::string(items[random() % items.size()]); };
  const bool lines = random() % 6 == 0;
  const std::vector<std::string_view> pieces = piecesOf(text, lines);
  if (pieces.empty())
    return std::string(text);
  const std::string_view old = pieces[random() % pieces.size()];
  const std::size_t begin = old.data() - text.data();
  const std::string word(old);
  const std::string other = anyOf(pieces);
  std::string replacement;
  if (lines)
    replacement = anyOf(std::array<std::string, 3>{"", other, word + "\n" + other});
  else if (text.substr(begin + old.size()).starts_with('('))
    replacement = anyOf(word.starts_with('d') ? distributions : functions);
  else
    replacement = anyOf(
        std::array{other, other, anyOf(kValues), anyOf(kValues), word + "[" + other + "]",
                   word + anyOf(std::array{"+", ":"}) + other, anyOf(functions) + "(" + word + ")",
                   anyOf(functions) + "(" + word + "," + other + ")"});
  return std::string(text).replace(begin, old.size(), replacement);
}

} // namespace
} // namespace lacewing::fuzz

void *operator new(std::size_t size) {
  using namespace lacewing::fuzz;
  void *memory = memoryIsShort && size > kLargestAllocation ? nullptr : std::malloc(size);
  if (!memory)
    throw std::bad_alloc();
  return memory;
}
void *operator new(std::size_t size, const std::nothrow_t &) noexcept { return std::malloc(size); }
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, std::size_t) noexcept { std::free(memory); }

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  using namespace lacewing::fuzz;
  const std::string_view first = *argc > 1 ? (*argv)[1] : "";
  chosenTarget = &findTarget(first.substr(first.find('=') + 1));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  using namespace lacewing::fuzz;
  int verdict = 0;
  memoryIsShort = true;
  try {
    chosenTarget->run({data, size});
  } catch (const std::bad_alloc &) {
    verdict = -1; // keeps the input out of the corpus
  }
  memoryIsShort = false;
  return verdict;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char *data, std::size_t size, std::size_t mostSize,
                                               unsigned seed) {
  if (seed % 3 == 0)
    return LLVMFuzzerMutate(data, size, mostSize);
  return lacewing::fuzz::mutateText({data, size}, seed).copy(data, mostSize);
}
