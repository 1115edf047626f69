#pragma once
#include "compiler/syntax/Ast.h"

#include <map>
#include <span>

namespace lacewing::ir {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};
/// The files of stdlib/, as the build embeds them.
[[nodiscard]] std::span<const EmbeddedFile> standardLibraryFiles();

/// The distributions and functions that a model may use: its own, then those of stdlib/. A standard
/// definition is parsed when it is first asked for.
class Library {
public:
  enum class Kind { Function, Distribution };

  explicit Library(std::span<const ast::Definition> own = {});

  /// All the definitions of that name, the model's own first.
  [[nodiscard]] std::vector<const ast::Definition *> findAll(Kind kind,
                                                             const std::string &name) const;
  /// The first that takes `arity` arguments, or else any of that name, or else null.
  [[nodiscard]] const ast::Definition *find(Kind kind, const std::string &name,
                                            std::size_t arity) const;
  [[nodiscard]] std::vector<std::string> names(Kind kind) const;
  [[nodiscard]] static bool isStandard(const ast::Definition &definition);

private:
  struct Entry {
    SourceRange text;
    mutable std::optional<ast::Definition> parsed;
    [[nodiscard]] const ast::Definition &definition() const;
  };
  void index(const EmbeddedFile &file);

  std::multimap<std::pair<Kind, std::string>, Entry> entries;
};

/// The expression that `definition` assigns to `name`, if any.
[[nodiscard]] const ast::Expr *findAssignment(const ast::Definition &definition,
                                              std::string_view name);
[[nodiscard]] bool hasClause(const ast::Definition &definition, std::string_view name);
/// The arguments of all its clauses called `name`.
[[nodiscard]] std::vector<const ast::Expr *> clauseArguments(const ast::Definition &definition,
                                                             std::string_view name);

} // namespace lacewing::ir
