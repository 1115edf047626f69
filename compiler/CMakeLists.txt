find_package(CLI11 2 REQUIRED)
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(simdjson 3 REQUIRED)
# libcsv is under the LGPL, so it is linked as a shared library.
find_library(CSV_LIBRARY csv REQUIRED)
llvm_map_components_to_libnames(llvm_libraries orcjit x86codegen)

lacewing_library(syntax lacewing_grammar Boost::headers)
lacewing_library(data lacewing_syntax simdjson::simdjson ${CSV_LIBRARY})
lacewing_library(ir lacewing_syntax lacewing_stdlib lacewing_model Boost::headers)
lacewing_library(bind lacewing_ir lacewing_data)
lacewing_library(analysis lacewing_bind lacewing_mcmc)
lacewing_library(plan lacewing_analysis)
lacewing_library(codegen lacewing_plan lacewing_inla ${llvm_libraries})
target_include_directories(lacewing_codegen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
lacewing_library(driver lacewing_codegen lacewing_output)
target_include_directories(lacewing_driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(lacewing_driver PRIVATE LACEWING_VERSION="${PROJECT_VERSION}")

lacewing_library(posterior lacewing_driver)
lacewing_library(cli lacewing_posterior CLI11::CLI11)

add_executable(lacewing Main.cpp)
target_link_libraries(lacewing lacewing_cli)
