#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::problem {

inline constexpr Problem kUnknownVariable{"unknown-variable",
                                          "`{}` is not in the data, and no relation defines it"};
inline constexpr Problem kUnknownFunction{"unknown-function", "there is no function called `{}`"};
inline constexpr Problem kUnknownDistribution{"unknown-distribution",
                                              "there is no distribution called `{}`"};
inline constexpr Problem kUnsupported{"unsupported", "{} is not supported"};
inline constexpr Problem kArgumentCount{"argument-count", "`{}` takes {}, but is given {}"};
inline constexpr Problem kArgumentLabel{"argument-label", "`{}` has no free parameter called `{}`"};
inline constexpr Problem kArgumentShape{"argument-shape", "`{}` needs {} for {}, but is given {}"};
inline constexpr Problem kShapeMismatch{"shape-mismatch",
                                        "the sizes in `{}` differ: {} against {}"};
inline constexpr Problem kIndexCount{"index-count", "`{}` has {}, but is given {}"};
inline constexpr Problem kIndexRange{"index-range", "index {} of `{}` is {}, but must be {}"};
inline constexpr Problem kEmptyRange{"empty-range", "the range `{}` runs backwards"};
inline constexpr Problem kEmptyVector{"empty-vector", "`{}` uses a vector with no elements"};
inline constexpr Problem kNotFixed{"not-fixed", "`{}` must be fixed by the data"};
inline constexpr Problem kNotWhole{"not-whole", "`{}` is {}, but must be a whole number"};
inline constexpr Problem kUnknownSize{"unknown-size", "nothing gives the size of `{}`"};
inline constexpr Problem kDeclaredSize{"declared-size",
                                       "`{}` is declared as {}, but the data are {}"};
inline constexpr Problem kUndefinedElement{"undefined-element", "`{}` is used, but {}"};
inline constexpr Problem kDefinedTwice{"defined-twice", "`{}` is defined twice"};
inline constexpr Problem kComputedData{"computed-data",
                                       "`{}` is computed here, but the data also give it as {}"};
inline constexpr Problem kPartlyObserved{
    "partly-observed", "`{}` is partly observed, but `{}` needs all of it or none"};
inline constexpr Problem kCycle{"cycle", "`{}` depends on itself"};
inline constexpr Problem kInvalidParameter{"invalid-parameter",
                                           "`{}` has an invalid parameter: `{}` needs `{}`"};
inline constexpr Problem kOutsideSupport{"outside-support",
                                         "`{}` has an impossible value: `{}` needs {}"};
inline constexpr Problem kInvalidOperand{"invalid-operand", "`{}` {}"};
inline constexpr Problem kNoValue{"no-value",
                                  "no value of `{}` is possible: it must be at least {} "
                                  "and at most {}"};
inline constexpr Problem kBadDefinition{"bad-definition", "the definition of `{}` {}"};
inline constexpr Problem kTooLarge{"too-large", "`{}` needs {:g} elements; the limit is {:g}"};
inline constexpr Problem kExpandsTooFar{"expands-too-far",
                                        "written out in full, this has more than {} {}"};
inline constexpr Problem kAmbiguousDialect{
    "ambiguous-dialect", "`{}` means one thing in JAGS and another in WinBUGS and OpenBUGS"};

} // namespace lacewing::problem
