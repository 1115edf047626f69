#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::problem {

inline constexpr Problem kNotYet{"not-yet", "there is no {} yet"};
inline constexpr Problem kBadCommand{"bad-command", "the form of this command is `{}`"};
inline constexpr Problem kUnknownName{"unknown-name", "there is no {} called `{}`"};
inline constexpr Problem kWhichRelation{"which-relation", "{} relations define `{}`"};
inline constexpr Problem kWhichLoop{"which-loop",
                                    "no one loop of the model counts the indices of `{}`"};
inline constexpr Problem kFileExists{"file-exists", "`{}` is there already"};
inline constexpr Problem kUnfinishedInput{"unfinished-input",
                                          "the input ends in the middle of this"};

} // namespace lacewing::problem
