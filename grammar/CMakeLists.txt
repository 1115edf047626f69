find_package(antlr4-runtime REQUIRED)
find_program(ANTLR4_TOOL antlr4 REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(sources ${generated}/BugsLexer.cpp ${generated}/BugsParser.cpp)
add_custom_command(
  OUTPUT ${sources} ${generated}/BugsLexer.h ${generated}/BugsParser.h
  COMMAND ${ANTLR4_TOOL} -Dlanguage=Cpp -Werror -no-listener -package lacewing::grammar
          -o ${generated} Bugs.g4
  # ANTLR 4.7 makes std::strings from u8 literals, which C++20 forbids.
  COMMAND sed -i "s/u8\"/\"/g" ${generated}/BugsLexer.cpp
  DEPENDS Bugs.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)

add_library(lacewing_grammar STATIC ${sources})
target_include_directories(lacewing_grammar SYSTEM PUBLIC ${generated} ${ANTLR4_INCLUDE_DIR})
set_target_properties(lacewing_grammar PROPERTIES UNITY_BUILD OFF)
target_compile_options(lacewing_grammar PRIVATE -Wno-deprecated)
# The static runtime loads in less than half the time of the shared one.
target_link_libraries(lacewing_grammar PUBLIC antlr4_static)
