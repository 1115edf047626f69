#pragma once
#include <string_view>

namespace lacewing::report {

/// report.css and report.js, as the build embeds them.
extern const std::string_view kStyleSheet;
extern const std::string_view kScript;

} // namespace lacewing::report
