#pragma once
#include "compiler/syntax/Ast.h"
#include "compiler/syntax/ByteStream.h"

#include <BugsParser.h>

namespace lacewing {

/// Turns ANTLR's tree into ours, and refuses the few forms that the grammar lets through for the
/// sake of a short lookahead.
class AstBuilder {
public:
  using Parser = grammar::BugsParser;

  explicit AstBuilder(const ByteStream &input) : bytes(input) {}

  [[nodiscard]] ast::File program(Parser::ProgramContext *context) const;
  [[nodiscard]] std::vector<ast::Definition>
  definitions(const std::vector<Parser::DefinitionContext *> &contexts) const;

  [[nodiscard]] std::vector<ast::Statement> statements(Parser::StatementListContext *context) const;
  [[nodiscard]] std::vector<ast::Expr> expressions(Parser::ExpressionListContext *context) const;

private:
  using Statements = std::vector<ast::Statement>;

  ast::Definition definition(Parser::DefinitionContext *context) const;
  void append(Parser::BlockContext *context, Statements &statements) const;
  void append(Parser::StatementContext *context, Statements &statements) const;
  void appendBranches(Parser::ChoiceContext *context, Statements &statements) const;
  ast::Relation relation(Parser::RelationContext *context) const;
  void setDistribution(Parser::RelationContext *context, ast::Relation &relation) const;

  /// `chain` counts the operators above the expression being built.
  ast::Expr expression(antlr4::ParserRuleContext *context, int chain = 0) const;
  ast::Expr operators(antlr4::ParserRuleContext *context, int chain) const;
  ast::Expr primary(Parser::PrimaryContext *context, int chain) const;
  void appendIndices(Parser::IndicesContext *indices, int chain, ast::Expr &indexed) const;
  ast::Expr number(const antlr4::Token *token) const;
  ast::Expr variable(const antlr4::Token *name, Parser::IndicesContext *indices, int chain) const;
  ast::Expr variable(Parser::VariableContext *context) const;
  ast::Expr call(const antlr4::Token *name, Parser::ArgumentsContext *arguments, int chain) const;
  ast::Expr callWithGaps(const antlr4::Token *name, Parser::ArgumentsContext *arguments,
                         int chain) const;
  ast::Expr slot(antlr4::ParserRuleContext *context, int chain) const;
  SourceRange rangeOf(const antlr4::ParserRuleContext *context) const;

  const ByteStream &bytes;
};

} // namespace lacewing
