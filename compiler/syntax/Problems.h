#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::problem {

inline constexpr Problem kUnreadableFile{"unreadable-file", "cannot read `{}`: {}"};
inline constexpr Problem kNotText{"not-text", "`{}` is not UTF-8 text"};
inline constexpr Problem kFileTooLarge{"file-too-large", "`{}` is larger than {} MB"};
inline constexpr Problem kTooMany{"too-many", "there are more than {} {}"};
inline constexpr Problem kNoModel{"no-model", "the file has no `model {{ ... }}` block"};
inline constexpr Problem kTrailingText{"trailing-text", "`{}` comes after the end of the model"};
inline constexpr Problem kUnexpectedToken{"unexpected-token", "expected {}, but found {}"};
inline constexpr Problem kStrayCharacter{"stray-character", "`{}` has no meaning in a model"};
inline constexpr Problem kTypographicCharacter{"typographic-character",
                                               "`{}` is a typographic form of `{}`"};
inline constexpr Problem kUnclosedComment{"unclosed-comment", "this `/*` has no `*/`"};
inline constexpr Problem kUnclosedBracket{"unclosed-bracket", "expected `{}` before {}"};
inline constexpr Problem kUnopenedBracket{"unopened-bracket", "this `{}` closes nothing"};
inline constexpr Problem kMissingComma{"missing-comma",
                                       "a comma or an operator is missing between `{}` and `{}`"};
inline constexpr Problem kMissingArgument{"missing-argument", "argument {} of `{}` is missing"};
inline constexpr Problem kChainedOperator{
    "chained-operator", "`{}` cannot take the result of a `{}` without parentheses"};
inline constexpr Problem kMalformedBound{"malformed-bound",
                                         "`{}` takes a lower and an upper bound, in that order"};
inline constexpr Problem kUnsupportedIf{"unsupported-if",
                                        "`if` inside an expression is not supported"};
inline constexpr Problem kNumberOutOfRange{"number-out-of-range",
                                           "{} is outside the range of double precision"};
inline constexpr Problem kNestedTooDeeply{"nested-too-deeply",
                                          "this is nested more than {} levels deep"};
inline constexpr Problem kChainTooLong{"chain-too-long",
                                       "this expression chains more than {} operators"};

} // namespace lacewing::problem
