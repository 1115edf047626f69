#pragma once

namespace lacewing::runtime {

/// The size of a terminal, and what it can show.
struct Window {
  int columns = 80;
  int rows = 24;
  bool colour = false;
  bool unicode = true;
};

} // namespace lacewing::runtime
