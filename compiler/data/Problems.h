#pragma once
#include "compiler/syntax/Problems.h"

namespace lacewing::problem {

inline constexpr Problem kNoData{"no-data", "`{}` holds no data"};
inline constexpr Problem kRepeatedData{"repeated-data", "`{}` replaces an earlier value"};
inline constexpr Problem kBadSetting{"bad-setting", "`{}` is not of the form `name=number`"};
inline constexpr Problem kArrayTooLarge{"array-too-large", "this makes more than {} values"};
inline constexpr Problem kGroupedThousands{"grouped-thousands",
                                           "the point in `{}` may mark thousands or decimals"};
inline constexpr Problem kNotANumber{"not-a-number", "`{}` in `{}` is not a number"};

inline constexpr Problem kUnclosedQuote{"unclosed-quote", "this quotation is never closed"};
inline constexpr Problem kUnsupportedValue{"unsupported-value", "`{}` is {}, which is not data"};
inline constexpr Problem kBadDimensions{"bad-dimensions",
                                        "the dimensions of `{}` must be whole numbers from 0"};
inline constexpr Problem kWrongLength{"wrong-length",
                                      "`{}` has {} values, but its dimensions {} need {}"};
inline constexpr Problem kDoubtfulOrder{"doubtful-order",
                                        "`{}` is read column by column, as R does, but {}"};
inline constexpr Problem kUnknownOrder{"unknown-order",
                                       "cannot tell whether `{}` is given by row or by column: {}"};

inline constexpr Problem kRowLength{"row-length",
                                    "the header has {1} columns, but this row has {0}"};
inline constexpr Problem kBadHeader{"bad-header", "column {} of the header {}"};
inline constexpr Problem kSkippedTitle{"skipped-title", "skipped the text above this header"};
inline constexpr Problem kSkippedRow{"skipped-row", "skipped {} empty row(s), from this one on"};
inline constexpr Problem kSimilarLabels{"similar-labels", "`{}` and `{}` get different codes"};
inline constexpr Problem kUnorderedDates{
    "unordered-dates", "dates such as `{}` are coded in the order of their text, not of time"};

inline constexpr Problem kBadJson{"bad-json", "not valid JSON: {}"};
inline constexpr Problem kRaggedArray{"ragged-array",
                                      "`{}` is not rectangular: found {} where the first has {}"};

} // namespace lacewing::problem
