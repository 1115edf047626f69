#pragma once
#include "compiler/driver/Study.h"

/// Changes to the text of a model, which keep its comments and layout. Each parses the result, and
/// throws InputError with the study unchanged.
namespace lacewing {

void setModelText(Study &study, Source text);

/// Adds relations and loops. A relation takes the place of one with the same left side, or else
/// goes into the loop that counts its indices; a loop removes the relations over the same indices.
/// Returns a line on each change.
std::vector<std::string> addStatements(Study &study, const Source &typed);

/// Adds distributions and functions, in place of the model's own of the same names.
void addDefinitions(Study &study, const Source &typed);

/// Removes the relations with that left side, or all those of that variable, and returns them.
std::vector<std::string> removeRelations(Study &study, const ast::Expr &target);

} // namespace lacewing
