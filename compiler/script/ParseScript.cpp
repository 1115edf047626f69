#include "compiler/script/ParseScript.h"

#include "compiler/data/Scanner.h"
#include "compiler/script/Cursor.h"
#include "compiler/script/Forms.h"
#include "compiler/script/Problems.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lacewing::script {
namespace {

using Token = Cursor::Token;

constexpr std::int64_t kMostIterations = 2'000'000'000;
constexpr std::int64_t kLargestSeed = std::int64_t{1} << 53;

std::string_view describe(Argument argument) {
  switch (argument) {
  case Argument::File:
  case Argument::Stem:
    return "the name of a file";
  case Argument::Variable:
    return "a variable, such as `b` or `b[1:2,3]`";
  case Argument::Variables:
    return "`*` or a variable, such as `b` or `b[1:2,3]`";
  case Argument::RestOfLine:
    return "a command for the shell";
  case Argument::Count:
  case Argument::Seed:
  case Argument::Chains:
  case Argument::Chain:
  case Argument::Thin:
    return "a number";
  case Argument::OnOrOff:
    return "`on` or `off`";
  default:
    return "a name";
  }
}

/// R writes a count as 1e+05.
std::int64_t wholeNumber(const Token &token, std::int64_t least, std::int64_t most) {
  double value = NAN;
  if (readNumber(token.text, value) != token.text.size() || value != std::floor(value) ||
      value < static_cast<double>(least) || value > static_cast<double>(most))
    refuseToken(token, fmt::format("a whole number from {} to {}", least, most));
  return static_cast<std::int64_t>(value);
}

std::string oneOf(const Token &token, std::initializer_list<std::string_view> choices) {
  if (std::ranges::count(choices, token.text) == 0)
    refuseToken(token, fmt::format("`{}`", fmt::join(choices, "` or `")));
  return token.text;
}

/// Without its blanks.
std::string variableIn(const Token &token, Argument argument) {
  if (argument == Argument::Variables && token.text == "*")
    return token.text;
  std::string name(token.text.begin(), std::ranges::find_if_not(token.text, isNameCharacter));
  std::string indices = token.text.substr(name.size());
  std::erase_if(indices, [](char c) { return c == ' ' || c == '\t'; });
  if (name.empty() ||
      !(indices.empty() || (indices.starts_with('[') && indices.ends_with(']') &&
                            indices.find_first_not_of("0123456789:,", 1) == indices.size() - 1)))
    refuseToken(token, describe(argument));
  return name + indices;
}

void readArgument(Cursor &cursor, Argument argument, bool inParentheses, Command &command) {
  using enum Argument;
  Token token = argument == RestOfLine ? cursor.takeRestOfLine() : cursor.takeValue(inParentheses);
  if (token.text.empty() && !token.quoted)
    cursor.refuse(describe(argument));
  if (token.text.empty() && argument != Stem && argument != Unused)
    refuseToken(token, describe(argument));
  if (command.language != Language::Jags)
    std::ranges::replace(token.text, '\\', '/');
  switch (argument) {
  case File:
  case Name:
  case RestOfLine:
    command.subject = token.text;
    break;
  case Variable:
  case Variables:
    command.subject = variableIn(token, argument);
    break;
  case Count:
    command.number = wholeNumber(token, 0, kMostIterations);
    break;
  case Seed:
    command.number = wholeNumber(token, 0, kLargestSeed);
    break;
  case Chains:
    command.number = wholeNumber(token, 1, kMostChains);
    break;
  case Chain:
    command.chain = wholeNumber(token, 1, kMostChains);
    break;
  case Thin:
    command.thin = wholeNumber(token, 1, kMostIterations);
    break;
  case Stem:
    command.stem = token.text;
    break;
  case MonitorType:
    command.type = oneOf(token, {"trace", "mean", "variance"});
    break;
  case FactoryType:
    command.type = oneOf(token, {"sampler", "monitor", "rng"});
    break;
  case OnOrOff:
    oneOf(token, {"on", "off"});
    break;
  case Unused:
    break;
  }
}

void readJagsArguments(Cursor &cursor, const Form &form, Command &command) {
  for (const Argument argument : form.required)
    readArgument(cursor, argument, false, command);
  std::string wanted;
  for (const Argument option : form.optional)
    wanted += fmt::format("`{}(...)` or ", optionName(option));
  wanted += "the end of the line";
  for (std::vector<Argument> given; !cursor.atCommandEnd();) {
    const Cursor before = cursor;
    cursor.take(',');
    const Token name = cursor.takeWord();
    const auto option = std::ranges::find(form.optional, name.text, optionName);
    if (option == form.optional.end())
      before.refuse(wanted);
    if (std::ranges::count(given, *option) > 0)
      Diagnostic(problem::kRepeatedOption, name.range, name.text).raise();
    given.push_back(*option);
    cursor.expect('(');
    readArgument(cursor, *option, true, command);
    cursor.expect(')');
  }
}

void readBugsArguments(Cursor &cursor, const Form &form, Command &command) {
  cursor.expect('(');
  std::vector<Argument> arguments = form.required;
  std::ranges::copy(form.optional, std::back_inserter(arguments));
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (k >= form.required.size() && cursor.at(")"))
      break;
    if (k > 0)
      cursor.expect(',');
    readArgument(cursor, arguments[k], true, command);
  }
  cursor.expect(')');
  if (!cursor.atCommandEnd())
    cursor.refuse("the end of the line");
}

/// Takes the second word, if the command has one. A variable may be named `set` or `clear`.
const Form *takeJagsForm(Cursor &cursor, const std::string &first) {
  const Form *shorter = findForm(Language::Jags, first);
  if (first == "system")
    return shorter;
  Cursor ahead = cursor;
  const Form *longer = findForm(Language::Jags, first + " " + ahead.takeWord().text);
  if (!longer || (shorter && (ahead.atCommandEnd() || ahead.atAnyOf(",["))))
    return shorter;
  cursor = ahead;
  return longer;
}

[[noreturn]] void refuseCommand(Cursor cursor, const Token &first) {
  if (first.text.empty())
    cursor.refuse("a command");
  const bool call = cursor.at("(");
  std::vector<std::string> known;
  for (const Language language : {Language::Jags, Language::OpenBugs, Language::WinBugs})
    for (const Form &form : formsOf(language))
      if (call == (language != Language::Jags))
        known.emplace_back(form.words);
  std::string words = first.text;
  std::optional<std::string> close = closestSpelling(words, known);
  if (const std::string second = cursor.takeWord().text; !close && !second.empty())
    close = closestSpelling(words += " " + second, known);
  Diagnostic diagnostic(problem::kUnknownScriptCommand, first.range, excerpt(words));
  if (words == "model" && cursor.at("{"))
    diagnostic.hint("this looks like a model, which `lacewing run` fits");
  else if (close && *close != words)
    diagnostic.hint(fmt::format("did you mean `{}`?", *close));
  diagnostic.raise();
}

Command readCommand(Cursor &cursor) {
  const std::size_t begin = cursor.offset();
  const Token first = cursor.takeWord();
  Command command;
  const Form *form = nullptr;
  if (cursor.at("("))
    for (const Language language : {Language::OpenBugs, Language::WinBugs})
      if (const Form *call = findForm(language, first.text))
        std::tie(form, command.language) = std::pair(call, language);
  if (!form)
    form = takeJagsForm(cursor, first.text);
  if (!form)
    refuseCommand(cursor, first);
  command.action = form->action;
  command.type = form->type;
  if (command.language == Language::Jags)
    readJagsArguments(cursor, *form, command);
  else
    readBugsArguments(cursor, *form, command);
  command.range = cursor.since(begin);
  return command;
}

} // namespace

std::vector<Command> parseScript(const Source &script) {
  std::vector<Command> commands;
  for (Cursor cursor(script); cursor.findCommand();)
    if (commands.emplace_back(readCommand(cursor)).action == Action::Exit)
      break;
  return commands;
}

bool startsJagsCommand(std::string_view line) {
  try {
    Cursor cursor(makeSource("", std::string(line)));
    const Form *form = takeJagsForm(cursor, cursor.takeWord().text);
    if (!form || cursor.at("<-") || cursor.atAnyOf("([{=") ||
        (cursor.at("~") && form->action != Action::ChangeDirectory))
      return false;
    return form->action != Action::Load || isModule(cursor.takeValue(false).text);
  } catch (const InputError &) {
    return false;
  }
}

} // namespace lacewing::script
