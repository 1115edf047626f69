#include "compiler/repl/LineEditor.h"

#include "compiler/driver/Console.h"

#include <fmt/format.h>
#include <histedit.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

namespace lacewing {
namespace {

/// Empty if there is no place for it.
std::filesystem::path historyFile() {
  const char *state = std::getenv("XDG_STATE_HOME"), *home = std::getenv("HOME");
  if (!state && !home)
    return {};
  const std::filesystem::path folder =
      (state ? state : std::filesystem::path(home) / ".local/state") / "lacewing";
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  return failure ? "" : folder / "history";
}

} // namespace

struct LineEditor::Library {
  Complete complete;
  std::string prompt;
  std::filesystem::path file = historyFile();
  std::unique_ptr<History, decltype(&history_end)> lines{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor{el_init("lacewing", stdin, stdout, stderr),
                                                      el_end};

  static Library &of(EditLine *editor) {
    void *self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<Library *>(self);
  }

  /// Inserts as much as all the words share, and lists them if that is nothing.
  static unsigned char onTab(EditLine *editor, int) {
    constexpr std::size_t kMostListed = 60;
    const LineInfo *line = el_line(editor);
    const std::string_view typed(line->buffer, line->cursor);
    // A tab with more input behind it is part of pasted text.
    if (int waiting = 0; (ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0) ||
                         typed.find_first_not_of(' ') == std::string_view::npos)
      return el_insertstr(editor, "  ") == 0 ? CC_REFRESH : CC_ERROR;
    auto [start, words] = of(editor).complete(typed);
    if (words.empty())
      return CC_REFRESH_BEEP;
    std::string shared = words[0];
    for (const std::string &word : words)
      shared.erase(std::ranges::mismatch(shared, word).in1, shared.end());
    if (shared.size() > typed.size() - start)
      return el_insertstr(editor, shared.c_str() + (typed.size() - start)) == 0 ? CC_REFRESH
                                                                                : CC_ERROR;
    if (words.size() > kMostListed) {
      words.resize(kMostListed);
      words.emplace_back("...");
    }
    fmt::print("\n{}\n", fmt::join(words, "  "));
    return CC_REDISPLAY;
  }

  template <class... Arguments>
  void record(int operation, Arguments... arguments) {
    HistEvent event;
    history(lines.get(), &event, operation, arguments...);
  }
};

LineEditor::LineEditor(Complete complete) {
  constexpr int kLinesRemembered = 2000;

  library = std::make_unique<Library>(std::move(complete));
  library->record(H_SETSIZE, kLinesRemembered);
  library->record(H_SETUNIQUE, 1);
  library->record(H_LOAD, library->file.c_str());
  EditLine *editor = library->editor.get();
  el_set(editor, EL_CLIENTDATA, library.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, history, library->lines.get());
  el_set(editor, EL_PROMPT, +[](EditLine *own) { return Library::of(own).prompt.c_str(); });
  el_set(editor, EL_ADDFN, "complete", "Complete the word", Library::onTab);
  for (const auto &[keys, action] : {std::pair("^I", "complete"),
                                     {"^R", "em-inc-search-prev"},
                                     {"^W", "ed-delete-prev-word"},
                                     {"\\e[3~", "ed-delete-next-char"}})
    el_set(editor, EL_BIND, keys, action, nullptr);
}

LineEditor::~LineEditor() = default;

LineEditor::Outcome LineEditor::read(std::string prompt, std::string &line) {
  library->prompt = std::move(prompt);
  int count = 0;
  const char *text = el_gets(library->editor.get(), &count);
  if (!text) {
    fmt::print("\n");
    return interrupted() ? Outcome::Interrupted : Outcome::End;
  }
  line = text;
  if (line.ends_with('\n'))
    line.pop_back();
  if (!line.empty()) {
    library->record(H_ENTER, line.c_str());
    library->record(H_SAVE, library->file.c_str());
  }
  return Outcome::Line;
}

} // namespace lacewing
