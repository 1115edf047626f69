# Embeds the definitions in the program, as raw string literals.
file(GLOB definitions CONFIGURE_DEPENDS *.bug)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${definitions})
set(entries "")
foreach(path ${definitions})
  file(READ ${path} text)
  get_filename_component(name ${path} NAME)
  string(APPEND entries "      {\"${name}\", R\"bugs(${text})bugs\"},\n")
endforeach()
file(CONFIGURE OUTPUT Embedded.cpp @ONLY CONTENT [[
#include "compiler/ir/Library.h"

std::span<const lacewing::ir::EmbeddedFile> lacewing::ir::standardLibraryFiles() {
  static constexpr EmbeddedFile kFiles[] = {
@entries@  };
  return kFiles;
}
]])

add_library(lacewing_stdlib STATIC ${CMAKE_CURRENT_BINARY_DIR}/Embedded.cpp)
target_link_libraries(lacewing_stdlib PRIVATE lacewing_options)
