#include "compiler/repl/ModelEdits.h"

#include "compiler/ir/Model.h"
#include "compiler/repl/Brackets.h"
#include "compiler/repl/Problems.h"
#include "compiler/syntax/Parse.h"

#include <algorithm>
#include <regex>

namespace lacewing {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos
             ? ""
             : std::string(text.substr(first, text.find_last_not_of(kSpace) + 1 - first));
}

/// The left side with the values of each counter in its place: `b[1:K]`.
std::string elementsOf(const ir::Relation &relation) {
  ast::Expr target = relation.target;
  const std::function<void(ast::Expr &)> expand = [&](ast::Expr &expr) {
    const auto loop = std::ranges::find(relation.loops, expr.name, &ast::Loop::counter);
    if (expr.kind == ast::Expr::Kind::Name && loop != relation.loops.end())
      expr = (*loop)->values;
    else
      std::ranges::for_each(expr.operands, expand);
  };
  std::ranges::for_each(target.operands, expand);
  return ast::print(target);
}

/// A model's text and its syntax, which are kept in step. The study changes only on commit().
class Editor {
public:
  explicit Editor(Study &edited) : study(edited), draft{.binding = edited.binding} {
    draft.data.bugsForm = study.data.bugsForm;
    reparse(study.text ? study.text->text : "model {\n}\n");
  }

  void commit() { setModelText(study, draft.text); }

  [[nodiscard]] const ast::File &file() const { return draft.file; }

  void replace(std::size_t begin, std::size_t end, std::string_view replacement) {
    reparse(std::string(draft.text->text).replace(begin, end - begin, replacement));
  }

  /// At the end of a loop, or else of the model.
  void append(const std::string &statements, const ast::Loop *loop = nullptr) {
    const std::size_t opening = loop ? plain.find_first_not_of(kSpace, loop->range.end) : 0;
    const std::size_t brace = loop ? closingBracket(plain, opening + 1) : closingBrace();
    const std::string &text = draft.text->text;
    const std::size_t end = text.find_last_not_of(" \t", brace - 1) + 1;
    const bool ownLine = text[end - 1] == '\n';
    const std::string margin = ownLine ? text.substr(end, brace - end) : "";
    static const std::regex newline("\n");
    replace(end, brace,
            fmt::format("{}{}  {}\n{}", ownLine ? "" : "\n", margin,
                        std::regex_replace(statements, newline, "\n  " + margin), margin));
  }

  [[nodiscard]] bool hasBraces(const ast::Loop &loop) const {
    return plain[plain.find_first_not_of(kSpace, loop.range.end)] == '{';
  }

  /// Removes the relations that `matches` accepts, with the loops that are then empty.
  std::vector<std::string> remove(const std::function<bool(const ir::Relation &)> &matches) {
    std::vector<std::string> removed;
    for (;;) {
      const std::vector<ir::Relation> relations = ir::flatten(file().model);
      const auto found = std::ranges::find_if(relations, matches);
      if (found == relations.end())
        return removed;
      removed.emplace_back(found->range.text());
      removeWithLoops(*found);
    }
  }

  void removeDefinition(const ast::Definition &definition) {
    const std::size_t next = plain.find_first_not_of(kSpace, definition.range.end);
    const std::size_t end = plain[next] == '{' ? closingBracket(plain, next + 1) + 1
                                               : definition.assignments.at(0).value.range.end;
    erase(definition.range.begin, end);
  }

private:
  void reparse(std::string text) {
    plain = withoutComments(text);
    draft.text = makeSource("model", std::move(text));
    draft.parse();
  }

  [[nodiscard]] std::size_t closingBrace() const {
    if (file().model.empty())
      return plain.rfind('}');
    return closingBracket(
        plain, std::visit([](const auto &node) { return node.range.begin; }, file().model[0].node));
  }

  void removeWithLoops(const ir::Relation &relation) {
    std::size_t begin = relation.range.begin, end = relation.range.end;
    for (auto loop = relation.loops.rbegin();
         loop != relation.loops.rend() && (*loop)->body.size() == 1; ++loop) {
      const std::size_t opening = plain.find_first_not_of(kSpace, (*loop)->range.end);
      // A branch stays, for the sake of its `else`.
      if ((*loop)->counter.empty())
        return replace(begin, end, plain[opening] == '{' ? "" : "{}");
      begin = (*loop)->range.begin;
      if (plain[opening] == '{')
        end = closingBracket(plain, opening + 1) + 1;
    }
    erase(begin, end);
  }

  /// With its line, if nothing but a comment is left on that.
  void erase(std::size_t begin, std::size_t end) {
    const std::size_t before = plain.find_last_not_of(" \t", begin - 1) + 1;
    const std::size_t after = std::min(plain.find_first_not_of(" \t;\r", end), plain.size());
    if ((begin == 0 || before == 0 || plain[before - 1] == '\n') && plain[after] == '\n')
      replace(std::min(before, begin), after + 1, "");
    else
      replace(begin, std::min(plain.find_first_not_of(" \t;", end), plain.size()), "");
  }

  Study &study;
  Study draft;
  std::string plain;
};

/// A variable may have both a `<-` and a `~` relation, and then one of the same kind is meant.
std::optional<SourceRange> findReplaced(const ast::File &file, const ir::Relation &typed) {
  std::vector<ir::Relation> same = ir::flatten(file.model);
  std::erase_if(same, [&](const ir::Relation &old) {
    return ast::print(old.target) != ast::print(typed.target);
  });
  if (same.size() > 1)
    std::erase_if(same,
                  [&](const ir::Relation &old) { return old.stochastic != typed.stochastic; });
  if (same.size() > 1)
    Diagnostic(problem::kWhichRelation, typed.target.range, same.size(), ast::print(typed.target))
        .hint("type it inside the loop of the one that it is to replace")
        .raise();
  return same.empty() ? std::nullopt : std::optional(same[0].range);
}

/// The loop that counts the indices of a relation that was typed without one; null if it has none.
const ast::Loop *findLoopFor(const Editor &editor, const Dataset &data, const ir::Relation &typed) {
  const std::vector<ir::Relation> relations = ir::flatten(editor.file().model);
  std::set<std::string> counters;
  for (const ast::Expr &index : typed.target.operands)
    if (index.kind == ast::Expr::Kind::Name && !data.arrays.contains(index.name) &&
        std::ranges::count(relations, index.name,
                           [](const ir::Relation &old) { return old.target.name; }) == 0)
      counters.insert(index.name);
  if (counters.empty())
    return nullptr;
  std::map<std::string, const ast::Loop *> byValues;
  for (const ir::Relation &old : relations) {
    std::set<std::string> missing = counters;
    std::string values;
    for (const ast::Loop *loop : old.loops) {
      values += ast::print(loop->values) + ";";
      if (missing.erase(loop->counter) == 0 || !editor.hasBraces(*loop))
        break;
      if (missing.empty())
        byValues[values] = loop;
    }
  }
  if (byValues.size() != 1)
    Diagnostic(problem::kWhichLoop, typed.target.range, ast::print(typed.target))
        .hint("type it inside its loop; or, to replace a relation, with the left side that `show` "
              "gives")
        .raise();
  return byValues.begin()->second;
}

/// Says of a new relation if its variable is already defined, since the two may clash.
std::string describeAdded(const Editor &editor, const Dataset &data, const ir::Relation &typed) {
  const std::string &name = typed.target.name;
  std::string line = fmt::format("added: {}", typed.range.text());
  for (const ir::Relation &old : ir::flatten(editor.file().model))
    if (old.target.name == name)
      return fmt::format("{}, beside `{}`; `undo` takes it back", line, old.range.text());
  if (!typed.stochastic && data.arrays.contains(name))
    line += fmt::format(", but `{}` is in the data; `undo` and `set` would change that", name);
  return line;
}

} // namespace

void setModelText(Study &study, Source text) {
  Study parsed{
      std::move(text), study.includes, {}, {.bugsForm = study.data.bugsForm}, study.binding};
  parsed.parse();
  study.text = std::move(parsed.text);
  study.file = std::move(parsed.file);
}

std::vector<std::string> addStatements(Study &study, const Source &typed) {
  const std::vector<ast::Statement> statements = parseStatements({typed, 0, typed->text.size()});
  const std::vector<ir::Relation> relations = ir::flatten(statements);
  Editor editor(study);
  std::vector<std::string> changes;
  if (std::ranges::any_of(relations,
                          [](const ir::Relation &relation) { return !relation.loops.empty(); })) {
    const auto isReplaced = [&](const ir::Relation &old) {
      return std::ranges::count(relations, elementsOf(old), elementsOf) > 0;
    };
    for (const std::string &old : editor.remove(isReplaced))
      changes.push_back("replaced: " + old);
    for (const ir::Relation &relation : relations)
      changes.push_back(describeAdded(editor, study.data, relation));
    editor.append(trimmed(typed->text));
  } else {
    for (const ir::Relation &relation : relations)
      if (const std::optional<SourceRange> old = findReplaced(editor.file(), relation)) {
        changes.push_back(fmt::format("replaced: {}", old->text()));
        editor.replace(old->begin, old->end, relation.range.text());
      } else {
        const ast::Loop *loop = findLoopFor(editor, study.data, relation);
        changes.push_back(describeAdded(editor, study.data, relation));
        editor.append(relations.size() == 1 ? trimmed(typed->text)
                                            : std::string(relation.range.text()),
                      loop);
      }
  }
  editor.commit();
  return changes;
}

void addDefinitions(Study &study, const Source &typed) {
  Editor editor(study);
  for (const ast::Definition &definition : parseDefinitions({typed, 0, typed->text.size()})) {
    const std::vector<ast::Definition> &own = editor.file().definitions;
    const auto old = std::ranges::find_if(own, [&](const ast::Definition &other) {
      return other.names == definition.names &&
             other.parameters.size() == definition.parameters.size();
    });
    if (old != own.end())
      editor.removeDefinition(*old);
  }
  editor.replace(0, 0, trimmed(typed->text) + "\n");
  editor.commit();
}

std::vector<std::string> removeRelations(Study &study, const ast::Expr &target) {
  Editor editor(study);
  const std::string wanted = ast::print(target);
  std::vector<std::string> removed = editor.remove([&](const ir::Relation &old) {
    return old.target.name == wanted || ast::print(old.target) == wanted ||
           elementsOf(old) == wanted;
  });
  if (removed.empty())
    Diagnostic(problem::kUnknownName, target.range, "left side", wanted).raise();
  editor.commit();
  return removed;
}

} // namespace lacewing
