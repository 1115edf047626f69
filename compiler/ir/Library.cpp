#include "compiler/ir/Library.h"

#include "compiler/syntax/Parse.h"

#include <algorithm>
#include <ranges>

namespace lacewing::ir {
namespace {

constexpr std::string_view kFolder = "<stdlib>/";

} // namespace

Library::Library(std::span<const ast::Definition> own) {
  for (const ast::Definition &definition : own)
    for (const std::string &name : definition.names)
      entries.insert({{definition.variate ? Kind::Distribution : Kind::Function, name},
                      {definition.range, definition}});
  for (const EmbeddedFile &file : standardLibraryFiles())
    index(file);
}

/// In stdlib/ each definition starts a line, which has its names just before the parameters.
void Library::index(const EmbeddedFile &file) {
  const auto source = std::make_shared<const SourceFile>(
      SourceFile{std::string(kFolder).append(file.name), std::string(file.text)});
  const std::string_view text = source->text;
  const auto nextStart = [&](std::size_t from) {
    return std::min(
        {text.find("\nfunction ", from), text.find("\ndistribution ", from), text.size()});
  };
  for (std::size_t start = nextStart(0), end = 0; start < text.size(); start = end) {
    end = nextStart(start + 1);
    const Kind kind = text[start + 1] == 'f' ? Kind::Function : Kind::Distribution;
    const std::size_t first =
        text.find(' ', kind == Kind::Function ? start : text.find('~', start)) + 1;
    for (const auto name :
         std::views::split(text.substr(first, text.find('(', first) - first), '|'))
      entries.insert({{kind, {name.begin(), name.end()}}, {{source, start, end}, {}}});
  }
}

const ast::Definition &Library::Entry::definition() const {
  return parsed ? *parsed : parsed.emplace(parseDefinitions(text).at(0));
}

std::vector<const ast::Definition *> Library::findAll(Kind kind, const std::string &name) const {
  std::vector<const ast::Definition *> found;
  for (auto [entry, end] = entries.equal_range({kind, name}); entry != end; ++entry)
    found.push_back(&entry->second.definition());
  return found;
}

const ast::Definition *Library::find(Kind kind, const std::string &name, std::size_t arity) const {
  const auto [first, end] = entries.equal_range({kind, name});
  for (auto entry = first; entry != end; ++entry)
    if (const ast::Definition &definition = entry->second.definition();
        definition.parameters.size() == arity && !hasClause(definition, "named"))
      return &definition;
  return first == end ? nullptr : &first->second.definition();
}

std::vector<std::string> Library::names(Kind kind) const {
  std::vector<std::string> names;
  for (const auto &[key, entry] : entries)
    if (key.first == kind)
      names.push_back(key.second);
  return names;
}

bool Library::isStandard(const ast::Definition &definition) {
  return definition.range.file->name.starts_with(kFolder);
}

const ast::Expr *findAssignment(const ast::Definition &definition, std::string_view name) {
  const auto found =
      std::ranges::find(definition.assignments, name, &ast::Definition::Assignment::name);
  return found == definition.assignments.end() ? nullptr : &found->value;
}

bool hasClause(const ast::Definition &definition, std::string_view name) {
  return std::ranges::count(definition.clauses, name, &ast::Expr::name) > 0;
}

std::vector<const ast::Expr *> clauseArguments(const ast::Definition &definition,
                                               std::string_view name) {
  std::vector<const ast::Expr *> arguments;
  for (const ast::Expr &clause : definition.clauses)
    if (clause.name == name)
      for (const ast::Expr &argument : clause.operands)
        arguments.push_back(&argument);
  return arguments;
}

} // namespace lacewing::ir
