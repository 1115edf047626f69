// usage: fuzz_replay FOLDER...
// Runs each input in each folder, without fuzzing, through the target that the folder is named for.
#include "test/fuzz/Targets.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

int main(int argc, char **argv) {
  namespace fs = std::filesystem;
  for (const fs::path folder : std::span(argv + 1, argv + argc))
    for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
      const fs::path &input = entry.path();
      // First, so that a crash is seen to be of this input.
      fmt::print(stderr, "{}\n", input.string());
      std::ifstream file(input, std::ios::binary);
      try {
        lacewing::fuzz::findTarget(folder.filename().string())
            .run(std::string(std::istreambuf_iterator<char>(file), {}));
      } catch (const std::exception &error) {
        fmt::print(stderr, "failed: {}\n", error.what());
        return 1;
      }
    }
}
