find_package(simdjson 3 REQUIRED)
# libcsv is under the LGPL, so it is linked as a shared library.
find_library(CSV_LIBRARY csv REQUIRED)

lacewing_library(syntax lacewing_grammar Boost::headers)
lacewing_library(data lacewing_syntax simdjson::simdjson ${CSV_LIBRARY})
