#include "compiler/syntax/SyntaxError.h"

#include "compiler/syntax/Problems.h"

#include <array>

namespace lacewing {
namespace {

using antlr4::Token;
using Parser = grammar::BugsParser;
using Explanation = std::optional<Diagnostic>;

/// What word processors and PDF files put in place of ASCII.
constexpr std::array<std::pair<std::string_view, std::string_view>, 16> kTypographicForms{{
    {"\u2010", "-"},
    {"\u2013", "-"},
    {"\u2014", "-"},
    {"\u2212", "-"},
    {"\u2018", "'"},
    {"\u2019", "'"},
    {"\u201C", "\""},
    {"\u201D", "\""},
    {"\u02DC", "~"},
    {"\u223C", "~"},
    {"\u00D7", "*"},
    {"\u2217", "*"},
    {"\u02C6", "^"},
    {"\u2190", "<-"},
    {"\u2264", "<="},
    {"\u2265", ">="},
}};

constexpr std::string_view kOpeners = "([{";
constexpr std::string_view kClosers = ")]}";

bool isOneOf(const Token *token, std::string_view symbols) {
  const std::string text = token->getText();
  return text.size() == 1 && symbols.find(text.front()) != std::string_view::npos;
}

char closerOf(const Token *opener) { return kClosers[kOpeners.find(opener->getText())]; }

bool closes(const Token *token, const Token *opener) {
  return token->getText() == std::string(1, closerOf(opener));
}

/// A name, a keyword or a number.
bool isWord(const Token *token) {
  return token->getType() == Parser::NAME || token->getType() == Parser::NUMBER ||
         std::isalpha(static_cast<unsigned char>(token->getText().front()));
}

std::string describe(const Token *token) {
  return token->getType() == Token::EOF ? "the end of the file"
                                        : fmt::format("`{}`", excerpt(token->getText()));
}

class Explainer {
public:
  Explainer(Parser &failed, const ByteStream &input, const Token *unexpected)
      : parser(failed), bytes(input), offender(unexpected), index(offender->getTokenIndex()) {
    auto *stream = static_cast<antlr4::BufferedTokenStream *>(parser.getTokenStream());
    stream->fill();
    tokens = stream->getTokens();
    previous = index > 0 ? tokens[index - 1] : nullptr;
    matchBrackets();
  }

  Diagnostic explain() const {
    for (const auto cause :
         {&Explainer::badCharacter, &Explainer::afterModel, &Explainer::noModel,
          &Explainer::chainedOperator, &Explainer::unbalancedBracket, &Explainer::missingComma})
      if (Explanation explanation = (this->*cause)())
        return *explanation;
    return Diagnostic(problem::kUnexpectedToken, place(), expectation(), describe(offender))
        .hint(advice());
  }

private:
  void matchBrackets() {
    // Text that was skipped before the model may hold anything.
    antlr4::ParserRuleContext *root = parser.getContext();
    while (root->parent)
      root = static_cast<antlr4::ParserRuleContext *>(root->parent);
    for (std::size_t at = root->start->getTokenIndex(); at < index; ++at) {
      if (isOneOf(tokens[at], kOpeners)) {
        open.push_back(tokens[at]);
      } else if (isOneOf(tokens[at], kClosers) && !open.empty()) {
        if (tokens[at]->getType() == Parser::CLOSE_BRACE)
          closedBraces.emplace_back(open.back(), tokens[at]);
        open.pop_back();
      }
    }
  }

  Explanation badCharacter() const {
    if (offender->getType() == Parser::UNCLOSED_COMMENT)
      return Diagnostic(problem::kUnclosedComment, place());
    if (offender->getType() != Parser::STRAY && offender->getType() != Parser::DOLLAR)
      return {};
    const std::string character = offender->getText();
    for (const auto &[typographic, plain] : kTypographicForms)
      if (character == typographic)
        return Diagnostic(problem::kTypographicCharacter, place(), character, plain)
            .hint(plain == "'" || plain == "\"" ? "a model has no quoted text; remove the quotes"
                                                : fmt::format("type `{}` in its place", plain));
    return Diagnostic(problem::kStrayCharacter, place(), excerpt(character))
        .hint(character == "%" ? "a comment starts with `#`, and the remainder is `%%`" : "");
  }

  Explanation afterModel() const {
    if (rule() != Parser::RuleModelFile || !modelIsComplete() || closedBraces.empty())
      return {};
    Diagnostic diagnostic(problem::kTrailingText, place(), excerpt(offender->getText()));
    return diagnostic.note("this brace ends the block", bytes.rangeOf(closedBraces.back().second))
        .hint("look for a `}` too many or a missing `{`; `--dialect bugs` ignores such text");
  }

  Explanation noModel() const {
    const bool outermost = rule() == Parser::RuleModelFile || rule() == Parser::RuleProgram;
    const auto isBrace = [](const Token *token) { return token->getType() == Parser::OPEN_BRACE; };
    if (!outermost || !open.empty() ||
        std::ranges::any_of(std::span(tokens).subspan(index), isBrace))
      return {};
    return Diagnostic(problem::kNoModel, place());
  }

  /// Where an operand has just ended, `<` and `:` are refused only because they do not group.
  Explanation chainedOperator() const {
    const auto typeOf = [](const Token *token) -> std::size_t {
      return token->getType() == Parser::LESS ? std::size_t{Parser::COMPARISON} : token->getType();
    };
    const std::size_t type = typeOf(offender);
    if ((type != Parser::COMPARISON && type != Parser::COLON) || !previous || !followsOperand())
      return {};
    int depth = 0;
    for (std::size_t at = index; at-- > 0 && depth >= 0;) {
      depth += isOneOf(tokens[at], kClosers) - isOneOf(tokens[at], kOpeners);
      if (!onSameLine(tokens[at], offender))
        break;
      if (depth == 0 && typeOf(tokens[at]) == type)
        return Diagnostic(problem::kChainedOperator, place(), offender->getText(),
                          tokens[at]->getText())
            .hint(type == Parser::COMPARISON ? "for `a < b < c` write `a < b && b < c`" : "");
    }
    return {};
  }

  Explanation unbalancedBracket() const {
    const bool isCloser = isOneOf(offender, kClosers);
    const auto isItsOpener = [&](const Token *opener) { return closes(offender, opener); };
    const bool insideRelation = inBrackets();
    if (isCloser && !insideRelation && std::ranges::none_of(open, isItsOpener))
      return Diagnostic(problem::kUnopenedBracket, place(), offender->getText());
    if (open.empty())
      return {};
    const Token *opener = open.back();
    if (insideRelation ? isClosedLater(opener) : offender->getType() != Token::EOF)
      return {};

    Diagnostic diagnostic(problem::kUnclosedBracket, insideRelation ? placeOfGap() : place(),
                          closerOf(opener), describe(offender));
    diagnostic.note(fmt::format("this {} is never closed", describe(opener)),
                    bytes.rangeOf(opener));
    if (const Token *suspect = insideRelation ? nullptr : braceClosedByOuterLine())
      diagnostic.note("going by the indentation, this is the block that lacks its `}`",
                      bytes.rangeOf(suspect));
    return diagnostic;
  }

  Explanation missingComma() const {
    const bool inList = rule() == Parser::RuleArguments || rule() == Parser::RuleIndices ||
                        rule() == Parser::RuleArgument;
    const bool startsOperand = isWord(offender) || offender->getType() == Parser::OPEN_PARENTHESIS;
    if (!inList || !inBrackets() || !startsOperand || !followsOperand())
      return {};
    return Diagnostic(problem::kMissingComma, place(), excerpt(previous->getText()),
                      excerpt(offender->getText()));
  }

  std::string expectation() const {
    const std::string after = previous ? " after " + describe(previous) : "";
    switch (rule()) {
    case Parser::RuleModelFile:
    case Parser::RuleProgram:
      return "`model {`";
    case Parser::RuleStatementList:
      return "a relation or a loop";
    case Parser::RuleExpressionList:
      return "an operator or a comma";
    case Parser::RuleDefinitionFile:
      return "`distribution` or `function`";
    case Parser::RuleDefinition:
      return "a definition, such as `function f(x) <- ...` or `distribution x ~ d(a) {...}`";
    case Parser::RuleBlock:
    case Parser::RuleBody:
    case Parser::RuleStatement:
      return parser.getContext()->start == offender && rule() != Parser::RuleStatement
                 ? "`{`" + after
                 : "a statement";
    case Parser::RuleRelation:
    case Parser::RuleTarget:
      return "`~` or `<-`" + after;
    case Parser::RuleAssign:
      return "`<-`";
    case Parser::RuleStep:
      return "`<-` or `(`" + after;
    case Parser::RuleName:
      return "a name" + after;
    case Parser::RuleNegation:
    case Parser::RuleUnary:
      return "a value" + after;
    case Parser::RuleArgument:
      return followsOperand() ? "`,` or `)`" + after : "a value" + after;
    case Parser::RuleArguments:
    case Parser::RuleIndices:
    case Parser::RuleSignature:
      if (inBrackets())
        return fmt::format("`,` or `{}`{}", closerOf(open.back()), after);
      [[fallthrough]];
    default:
      return (expectsOneToken() ? expectedToken() : "something else") + after;
    }
  }

  std::string advice() const {
    const std::size_t type = offender->getType();
    if (type == Parser::ARROW && inBrackets())
      return "to compare with a negative number, write `< -` with a space";
    if (type == Parser::EQUALS && inBrackets() && rule() != Parser::RuleLoop)
      return "to compare, write `==`";
    if (open.empty() && rule() == Parser::RuleBlock)
      return "`--dialect bugs` skips all text before the first `{`, as WinBUGS does";
    if (rule() == Parser::RuleLoop)
      return "a loop has the form `for (i in 1:N) { ... }`";
    if (type == Parser::FOR || type == Parser::IN)
      return "`for` and `in` cannot be the names of variables";
    if (type == Parser::OPEN_BRACKET && previous && isOneOf(previous, ")]"))
      return "write all indices in one bracket: `x[i, j]`";
    if (rule() == Parser::RuleRelation || rule() == Parser::RuleTarget)
      return adviceOnRelation();
    return {};
  }

  std::string adviceOnRelation() const {
    const Token *first = parser.getContext()->start;
    const Token *before = tokens[first->getTokenIndex() - 1];
    if (onSameLine(before, first) && (isWord(before) || isOneOf(before, ")]")))
      return fmt::format("{} starts a new statement; is an operator missing before it?",
                         describe(first));
    return {};
  }

  /// Whether the closer of `opener` comes before anything that can only be in another statement.
  bool isClosedLater(const Token *opener) const {
    int depth = 0;
    for (const Token *token : std::span(tokens).subspan(index)) {
      if (isOneOf(token, "{}~"))
        return false;
      depth += isOneOf(token, kOpeners) - isOneOf(token, kClosers);
      if (depth < 0)
        return closes(token, opener);
    }
    return false;
  }

  const Token *braceClosedByOuterLine() const {
    const auto indentation = [&](const Token *token) {
      return bytes.rangeOf(token).enclosingLine().text().find_first_not_of(" \t");
    };
    for (const auto &[opener, closer] : closedBraces)
      if (!onSameLine(opener, closer) && indentation(closer) < indentation(opener))
        return opener;
    return nullptr;
  }

  SourceRange place() const {
    return offender->getType() == Token::EOF ? placeOfGap() : bytes.rangeOf(offender);
  }

  /// Just after the last good token, where something is missing.
  SourceRange placeOfGap() const {
    SourceRange range = bytes.rangeOf(previous ? previous : offender);
    range.begin = range.end;
    return range;
  }

  /// In round or square ones.
  bool inBrackets() const { return !open.empty() && open.back()->getType() != Parser::OPEN_BRACE; }
  bool modelIsComplete() const {
    return parser.getContext()->getRuleContext<Parser::ProgramContext>(0) != nullptr;
  }
  static bool onSameLine(const Token *a, const Token *b) { return a->getLine() == b->getLine(); }
  bool followsOperand() const { return isWord(previous) || isOneOf(previous, ")]"); }
  std::size_t rule() const { return parser.getContext()->getRuleIndex(); }
  bool expectsOneToken() const { return parser.getExpectedTokens().size() == 1; }
  std::string expectedToken() const {
    const std::size_t type = parser.getExpectedTokens().getMinElement();
    std::string literal = parser.getVocabulary().getDisplayName(type);
    std::ranges::replace(literal, '\'', '`');
    return literal;
  }

  Parser &parser;
  const ByteStream &bytes;
  const Token *offender;
  std::size_t index;
  const Token *previous = nullptr;
  std::vector<Token *> tokens;
  /// The brackets that are open at the offender, outermost first.
  std::vector<const Token *> open;
  std::vector<std::pair<const Token *, const Token *>> closedBraces;
};

} // namespace

Diagnostic explainSyntaxError(Parser &parser, const ByteStream &bytes, const Token *offender) {
  return Explainer(parser, bytes, offender).explain();
}

} // namespace lacewing
