find_package(simdjson 3 REQUIRED)

lacewing_library(syntax)
lacewing_library(data lacewing_syntax simdjson::simdjson)
