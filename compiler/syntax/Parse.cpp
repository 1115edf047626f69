#include "compiler/syntax/Parse.h"

#include "compiler/syntax/AstBuilder.h"
#include "compiler/syntax/Problems.h"
#include "compiler/syntax/SyntaxError.h"

#include <BugsLexer.h>

namespace lacewing {
namespace {

using Parser = grammar::BugsParser;

constexpr std::size_t kMaxModelMegabytes = 16;
/// The parser's tree takes up to 1 kB for each.
constexpr std::size_t kMaxTokens = 1'000'000;
constexpr int kMaxStatements = 50'000;

/// Reports the first error and makes no attempt to recover.
class StopAtFirstError final : public antlr4::DefaultErrorStrategy {
public:
  explicit StopAtFirstError(const ByteStream &input) : bytes(input) {}

  void reportError(antlr4::Parser *parser, const antlr4::RecognitionException &error) override {
    explainSyntaxError(static_cast<Parser &>(*parser), bytes, error.getOffendingToken()).raise();
  }
  antlr4::Token *recoverInline(antlr4::Parser *parser) override {
    throw antlr4::InputMismatchException(parser);
  }
  void sync(antlr4::Parser *) override {}

private:
  const ByteStream &bytes;
};

/// Stops the parser on entering what it must not descend into: an `if` for a value, nesting so
/// deep that the stack is at risk, or one statement too many.
class RuleGuard final : public antlr4::tree::ParseTreeListener {
public:
  RuleGuard(const ByteStream &input, antlr4::TokenStream &stream) : bytes(input), tokens(stream) {}

  void enterEveryRule(antlr4::ParserRuleContext *rule) override {
    if (nests(rule) && ++depth > kMaxNesting)
      Diagnostic(problem::kNestedTooDeeply, bytes.rangeOf(rule->start), kMaxNesting).raise();
    if (rule->getRuleIndex() == Parser::RuleRelation && ++relations > kMaxStatements)
      Diagnostic(problem::kTooMany, bytes.rangeOf(rule->start), kMaxStatements, "relations")
          .hint("write relations that are alike as a loop")
          .raise();
    if (rule->getRuleIndex() == Parser::RulePrimary)
      refuseIf(rule->start);
  }
  void exitEveryRule(antlr4::ParserRuleContext *rule) override { depth -= nests(rule); }
  void visitTerminal(antlr4::tree::TerminalNode *) override {}
  void visitErrorNode(antlr4::tree::ErrorNode *) override {}

private:
  /// Every cycle in the grammar passes through one of these.
  static bool nests(const antlr4::ParserRuleContext *rule) {
    const std::size_t index = rule->getRuleIndex();
    return index == Parser::RuleStatement || index == Parser::RuleUnary ||
           (index == Parser::RuleNegation && rule->start->getType() == Parser::NOT);
  }

  void refuseIf(const antlr4::Token *first) {
    if (first->getType() == Parser::IF && tokens.LA(2) == Parser::OPEN_PARENTHESIS)
      Diagnostic(problem::kUnsupportedIf, bytes.rangeOf(first))
          .hint("choose between values with `ifelse(condition, a, b)`")
          .raise();
  }

  const ByteStream &bytes;
  antlr4::TokenStream &tokens;
  int depth = 0;
  int relations = 0;
};

/// ANTLR's chain from bytes to parser, which owns the tokens and the tree.
struct Pipeline {
  explicit Pipeline(const SourceRange &range) : bytes(range) {
    parser.removeErrorListeners();
    parser.setErrorHandler(std::make_shared<StopAtFirstError>(bytes));
    parser.addParseListener(&guard);
    // No decision in the grammar depends on its caller, so full LL would accept nothing more.
    parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
        antlr4::atn::PredictionMode::SLL);
    checkLength(range);
  }

  /// Lexing is far quicker than parsing, so all of it comes first.
  void checkLength(const SourceRange &range) {
    constexpr const char *kAdvice = "data belong in a file of their own, named after the model";
    if (range.text().size() > kMaxModelMegabytes * 1'000'000)
      Diagnostic(problem::kFileTooLarge, {}, range.file->name, kMaxModelMegabytes)
          .hint(kAdvice)
          .raise();
    // The stream would step through all the places past its end.
    const auto ahead = std::min(kMaxTokens, range.text().size());
    if (const antlr4::Token *extra = tokens.LT(static_cast<ssize_t>(ahead) + 1);
        extra->getType() != antlr4::Token::EOF)
      Diagnostic(problem::kTooMany, bytes.rangeOf(extra), kMaxTokens, "names, numbers and symbols")
          .hint(kAdvice)
          .raise();
  }

  ByteStream bytes;
  grammar::BugsLexer lexer{&bytes};
  antlr4::CommonTokenStream tokens{&lexer};
  RuleGuard guard{bytes, tokens};
  Parser parser{&tokens};
  AstBuilder builder{bytes};
};

/// Tells a definition from prose that happens to start with its keyword.
bool atDefinition(antlr4::TokenStream &tokens) {
  if (tokens.LA(1) == Parser::FUNCTION)
    return tokens.LA(3) == Parser::OPEN_PARENTHESIS || tokens.LA(3) == Parser::BAR;
  return tokens.LA(1) == Parser::DISTRIBUTION &&
         (tokens.LA(3) == Parser::TILDE || tokens.LA(3) == Parser::OPEN_BRACKET);
}

bool atFirstBlock(antlr4::TokenStream &tokens) {
  const bool named = tokens.LA(1) == Parser::MODEL || tokens.LA(1) == Parser::DATA;
  // `model data {` is a model called data.
  if (tokens.LA(1) == Parser::MODEL && tokens.LA(3) == Parser::OPEN_BRACE)
    return true;
  return tokens.LA(named ? 2 : 1) == Parser::OPEN_BRACE;
}

struct Parts {
  std::vector<Parser::DefinitionContext *> definitions;
  Parser::ProgramContext *program = nullptr;
};

Parts parseWholeFile(Parser &parser) {
  Parser::ModelFileContext *file = parser.modelFile();
  return {file->definitions, file->program()};
}

Parts parseAmidText(Parser &parser) {
  antlr4::TokenStream &tokens = *parser.getTokenStream();
  Parts parts;
  while (tokens.LA(1) != antlr4::Token::EOF) {
    if (atDefinition(tokens))
      parts.definitions.push_back(parser.definition());
    else if (parts.program)
      break;
    else if (atFirstBlock(tokens))
      parts.program = parser.program();
    else
      tokens.consume();
  }
  return parts;
}

} // namespace

ast::File parseModel(const Source &source, bool ignoreTrailingText) {
  Pipeline pipeline({source, 0, source->text.size()});
  const Parts parts =
      ignoreTrailingText ? parseAmidText(pipeline.parser) : parseWholeFile(pipeline.parser);
  if (!parts.program)
    Diagnostic(problem::kNoModel, {source, 0, 0}).raise();
  ast::File file = pipeline.builder.program(parts.program);
  file.definitions = pipeline.builder.definitions(parts.definitions);
  return file;
}

std::vector<ast::Definition> parseDefinitions(const SourceRange &range) {
  Pipeline pipeline(range);
  return pipeline.builder.definitions(pipeline.parser.definitionFile()->definitions);
}

std::vector<ast::Statement> parseStatements(const SourceRange &range) {
  Pipeline pipeline(range);
  return pipeline.builder.statements(pipeline.parser.statementList());
}

std::vector<ast::Expr> parseExpressions(const SourceRange &range) {
  Pipeline pipeline(range);
  return pipeline.builder.expressions(pipeline.parser.expressionList());
}

} // namespace lacewing
