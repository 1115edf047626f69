#pragma once
#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

namespace lacewing {

/// Reads lines from a terminal, with editing, completion and a history that outlasts the program.
class LineEditor {
public:
  /// The words that may stand for the end of the line so far, from `start` on.
  struct Completions {
    std::size_t start = 0;
    std::vector<std::string> words;
  };
  using Complete = std::function<Completions(std::string_view)>;

  explicit LineEditor(Complete complete);
  ~LineEditor();

  enum class Outcome { Line, Interrupted, End };
  Outcome read(std::string prompt, std::string &line);

private:
  struct Library;
  std::unique_ptr<Library> library;
};

} // namespace lacewing
