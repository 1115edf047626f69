#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::problem {

inline constexpr Problem kUnknownScriptCommand{"unknown-script-command", "`{}` is not a command"};
inline constexpr Problem kEmptyScript{"empty-script", "`{}` holds no commands"};
inline constexpr Problem kRepeatedOption{"repeated-option", "`{}` is given twice"};
inline constexpr Problem kTooEarly{"too-early", "there is no {} yet"};
inline constexpr Problem kNoSuchChain{"no-such-chain", "there is no chain {}; the model has {}"};
inline constexpr Problem kNoSuchMonitor{"no-such-monitor", "`{}` has no {} monitor"};
/// runjags looks for these words.
inline constexpr Problem kNoMonitors{"no-monitors", "There are no monitors with draws of `{}`"};
inline constexpr Problem kTooManyDraws{
    "too-many-draws",
    "the monitors would hold {:.3g} GB of draws, which is more than there is memory"};
inline constexpr Problem kScriptsTooDeep{"scripts-too-deep",
                                         "scripts run each other more than {} levels deep"};
inline constexpr Problem kCommandFailed{"command-failed", "{}"};
inline constexpr Problem kDataUnread{"data-unread",
                                     "the model would lack data that could not be read"};

} // namespace lacewing::problem
