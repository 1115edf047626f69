#include "compiler/syntax/AstBuilder.h"

#include "compiler/syntax/Parse.h"
#include "compiler/syntax/Problems.h"

#include <charconv>

namespace lacewing {
namespace {

using antlr4::ParserRuleContext;
using antlr4::Token;
using ast::Expr;

ParserRuleContext *ruleAt(const ParserRuleContext *parent, std::size_t child) {
  return static_cast<ParserRuleContext *>(parent->children[child]);
}

/// `c` and `sum` become a chain with a link for each argument.
constexpr std::size_t kMaxArguments = kMaxOperatorChain;
constexpr std::size_t kMaxIndices = 64;

void requireEveryArgument(const Expr &call) {
  for (std::size_t at = 0; at < call.operands.size(); ++at)
    if (call.operands[at].kind == Expr::Kind::Empty)
      Diagnostic(problem::kMissingArgument, call.operands[at].range, at + 1, call.name).raise();
}

ast::Bound boundFrom(Expr call) {
  const auto isLabelled = [](const Expr &operand) { return !operand.label.empty(); };
  if (call.operands.size() != 2 || std::ranges::any_of(call.operands, isLabelled))
    Diagnostic(problem::kMalformedBound, call.range, call.name)
        .hint(fmt::format("either may be empty, as in `{0}(0, )` and `{0}(, 1)`", call.name))
        .raise();
  return {call.name.front(), std::move(call.operands[0]), std::move(call.operands[1]), call.range};
}

/// NIMBLE writes `T(dnorm(0, 1), lower, upper)`.
bool wrapsDistribution(const Expr &call) {
  return (call.name == "T" || call.name == "I") && !call.operands.empty() &&
         call.operands.front().kind == Expr::Kind::Call;
}

} // namespace

ast::File AstBuilder::program(Parser::ProgramContext *context) const {
  ast::File file{.nimbleCode = context->nimble != nullptr};
  for (Parser::VariableContext *declared : context->declared)
    file.declarations.push_back(variable(declared));
  if (context->data)
    append(context->data, file.data);
  append(context->model, file.model);
  return file;
}

std::vector<ast::Definition>
AstBuilder::definitions(const std::vector<Parser::DefinitionContext *> &contexts) const {
  std::vector<ast::Definition> built;
  for (Parser::DefinitionContext *context : contexts)
    built.push_back(definition(context));
  return built;
}

std::vector<ast::Statement> AstBuilder::statements(Parser::StatementListContext *context) const {
  Statements all;
  for (Parser::StatementContext *statement : context->statements)
    append(statement, all);
  return all;
}

std::vector<Expr> AstBuilder::expressions(Parser::ExpressionListContext *context) const {
  std::vector<Expr> all;
  for (Parser::ExpressionContext *value : context->values)
    all.push_back(expression(value));
  return all;
}

ast::Definition AstBuilder::definition(Parser::DefinitionContext *context) const {
  const Parser::SignatureContext *signature = context->signature();
  ast::Definition built{.range = bytes.rangeOf(context->start, signature->stop)};
  for (Parser::NameContext *name : signature->names)
    built.names.push_back(name->getText());
  if (context->variate)
    built.variate = variable(context->variate);
  for (Parser::VariableContext *parameter : signature->parameters)
    built.parameters.push_back(variable(parameter));

  if (Parser::ExpressionContext *value = context->expression()) {
    built.assignments.push_back({"value", expression(value)});
    return built;
  }
  for (Parser::StepContext *step : context->body()->steps) {
    if (Parser::ExpressionContext *value = step->expression())
      built.assignments.push_back({step->start->getText(), expression(value)});
    else
      built.clauses.push_back(call(step->start, step->arguments(), 0));
  }
  return built;
}

void AstBuilder::append(Parser::BlockContext *context, Statements &statements) const {
  for (Parser::StatementContext *statement : context->statements)
    append(statement, statements);
}

void AstBuilder::append(Parser::StatementContext *context, Statements &statements) const {
  if (Parser::RelationContext *single = context->relation()) {
    statements.push_back({relation(single)});
  } else if (Parser::LoopContext *loop = context->loop()) {
    ast::Loop built{.counter = loop->name()->getText(),
                    .values = expression(loop->expression()),
                    .range = bytes.rangeOf(loop->start, loop->headingEnd)};
    append(loop->statement(), built.body);
    statements.push_back({std::move(built)});
  } else if (Parser::ChoiceContext *choice = context->choice()) {
    appendBranches(choice, statements);
  } else {
    append(context->block(), statements);
  }
}

void AstBuilder::appendBranches(Parser::ChoiceContext *context, Statements &statements) const {
  const auto branch = [&](Expr condition, Parser::StatementContext *body) {
    ast::Loop built{.values = std::move(condition),
                    .range = bytes.rangeOf(context->start, context->headingEnd)};
    append(body, built.body);
    statements.push_back({std::move(built)});
  };
  const Expr condition = expression(context->expression());
  branch(condition, context->chosen);
  if (context->other)
    branch({.kind = Expr::Kind::Operator,
            .name = "!",
            .operands = {condition},
            .range = condition.range},
           context->other);
}

ast::Relation AstBuilder::relation(Parser::RelationContext *context) const {
  Parser::TargetContext *target = context->target();
  ast::Relation built{.stochastic = context->TILDE() != nullptr,
                      .target = target->link ? call(target->link, target->arguments(), 0)
                                             : variable(target->variable()),
                      .range = rangeOf(context)};
  if (built.stochastic)
    setDistribution(context, built);
  else
    built.value = expression(context->expression());
  return built;
}

void AstBuilder::setDistribution(Parser::RelationContext *context, ast::Relation &relation) const {
  Expr written = callWithGaps(context->name()->start, context->arguments(), 0);
  if (wrapsDistribution(written)) {
    relation.value = std::move(written.operands.front());
    written.operands.erase(written.operands.begin());
    relation.bounds.push_back(boundFrom(std::move(written)));
  } else {
    requireEveryArgument(written);
    relation.value = std::move(written);
  }
  for (Parser::BoundContext *bound : context->bounds)
    relation.bounds.push_back(boundFrom(callWithGaps(bound->letter, bound->arguments(), 0)));
}

Expr AstBuilder::expression(ParserRuleContext *context, int chain) const {
  while (context->getRuleIndex() != Parser::RulePrimary) {
    if (context->children.size() > 1)
      return operators(context, chain);
    context = ruleAt(context, 0);
  }
  return primary(static_cast<Parser::PrimaryContext *>(context), chain);
}

/// At every precedence level the children are `symbol operand` or `operand (symbol operand)+`.
Expr AstBuilder::operators(ParserRuleContext *context, int chain) const {
  const std::size_t childCount = context->children.size();
  chain += static_cast<int>(childCount / 2);
  if (chain > kMaxOperatorChain)
    Diagnostic(problem::kChainTooLong, rangeOf(context), kMaxOperatorChain)
        .hint("use `sum` or `inprod`, or give a part of it a name")
        .raise();

  const bool prefix = childCount == 2;
  Expr result = prefix ? Expr{} : expression(ruleAt(context, 0), chain);
  for (std::size_t at = prefix ? 0 : 1; at < childCount; at += 2) {
    const std::string symbol = context->children[at]->getText();
    ParserRuleContext *operand = ruleAt(context, at + 1);
    Expr applied{.kind = Expr::Kind::Operator,
                 .name = symbol == "**" ? "^" : symbol,
                 .range = bytes.rangeOf(context->start, operand->stop)};
    if (!prefix)
      applied.operands.push_back(std::move(result));
    applied.operands.push_back(expression(operand, chain));
    result = std::move(applied);
  }
  return result;
}

Expr AstBuilder::primary(Parser::PrimaryContext *context, int chain) const {
  const Token *first = context->start;
  if (first->getType() == Parser::NUMBER)
    return number(first);
  Expr value;
  if (first->getType() == Parser::OPEN_PARENTHESIS) {
    value = expression(context->expression(), chain);
    value.parenthesised = true;
  } else if (Parser::ArgumentsContext *arguments = context->arguments()) {
    value = call(first, arguments, chain);
    value.name += context->part ? "." + context->part->getText() : "";
  } else {
    return variable(first, context->indices(), chain);
  }
  if (!context->indices())
    return value;
  Expr indexed{.kind = Expr::Kind::Indexed, .operands = {value}, .range = rangeOf(context)};
  appendIndices(context->indices(), chain, indexed);
  return indexed;
}

void AstBuilder::appendIndices(Parser::IndicesContext *indices, int chain, Expr &indexed) const {
  if (indices->slots.size() > kMaxIndices)
    Diagnostic(problem::kTooMany, indexed.range, kMaxIndices, "indices").raise();
  for (Parser::IndexContext *index : indices->slots)
    indexed.operands.push_back(slot(index, chain));
}

Expr AstBuilder::number(const Token *token) const {
  Expr built{.kind = Expr::Kind::Number, .range = bytes.rangeOf(token)};
  const std::string_view text = built.range.text();
  if (std::from_chars(text.data(), text.data() + text.size(), built.number).ec != std::errc())
    Diagnostic(problem::kNumberOutOfRange, built.range, excerpt(text)).raise();
  return built;
}

Expr AstBuilder::variable(const Token *name, Parser::IndicesContext *indices, int chain) const {
  if (!indices)
    return {.kind = Expr::Kind::Name, .name = name->getText(), .range = bytes.rangeOf(name)};
  Expr subset{.kind = Expr::Kind::Subset,
              .name = name->getText(),
              .range = bytes.rangeOf(name, indices->stop)};
  appendIndices(indices, chain, subset);
  return subset;
}

Expr AstBuilder::variable(Parser::VariableContext *context) const {
  return variable(context->start, context->indices(), 0);
}

Expr AstBuilder::call(const Token *name, Parser::ArgumentsContext *arguments, int chain) const {
  Expr built = callWithGaps(name, arguments, chain);
  requireEveryArgument(built);
  return built;
}

Expr AstBuilder::callWithGaps(const Token *name, Parser::ArgumentsContext *arguments,
                              int chain) const {
  Expr built{.kind = Expr::Kind::Call,
             .name = name->getText(),
             .range = bytes.rangeOf(name, arguments->stop)};
  if (arguments->slots.size() == 1 && arguments->slots.front()->children.empty())
    return built;
  if (arguments->slots.size() > kMaxArguments)
    Diagnostic(problem::kTooMany, built.range, kMaxArguments, "arguments")
        .hint("a long vector belongs in the data")
        .raise();
  for (Parser::ArgumentContext *argument : arguments->slots) {
    built.operands.push_back(slot(argument, chain));
    if (argument->label)
      built.operands.back().label = argument->label->getText();
  }
  return built;
}

/// An index or an argument. One that was left out is placed at the comma or bracket after it.
Expr AstBuilder::slot(ParserRuleContext *context, int chain) const {
  if (context->children.empty())
    return {.kind = Expr::Kind::Empty, .range = bytes.rangeOf(context->start)};
  return expression(ruleAt(context, context->children.size() - 1), chain);
}

SourceRange AstBuilder::rangeOf(const ParserRuleContext *context) const {
  return bytes.rangeOf(context->start, context->stop);
}

} // namespace lacewing
