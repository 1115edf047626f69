find_package(CLI11 2 REQUIRED)
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(simdjson 3 REQUIRED)
# libcsv is under the LGPL, so it is linked as a shared library.
find_library(CSV_LIBRARY csv REQUIRED)
llvm_map_components_to_libnames(llvm_libraries orcjit x86codegen)

lacewing_library(syntax lacewing_grammar Boost::headers)
# In a batch, GCC 12 wrongly finds a moved variant uninitialised.
set_target_properties(lacewing_syntax PROPERTIES UNITY_BUILD OFF)
lacewing_library(data lacewing_syntax simdjson::simdjson ${CSV_LIBRARY})
lacewing_library(ir lacewing_syntax lacewing_stdlib lacewing_model Boost::headers)
lacewing_library(bind lacewing_ir lacewing_data)
lacewing_library(analysis lacewing_bind lacewing_mcmc)
lacewing_library(plan lacewing_analysis)
lacewing_library(codegen lacewing_plan lacewing_inla ${llvm_libraries})
target_include_directories(lacewing_codegen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
lacewing_library(scrutiny lacewing_codegen)
lacewing_library(driver lacewing_scrutiny lacewing_output)
target_include_directories(lacewing_driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(lacewing_driver PRIVATE LACEWING_VERSION="${PROJECT_VERSION}")

lacewing_library(posterior lacewing_driver)
lacewing_library(report lacewing_posterior lacewing_plot)
target_include_directories(lacewing_report SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Embeds the style sheet and script of a report in the program.
foreach(kind css js)
  file(READ report/report.${kind} report_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/report.${kind})
endforeach()
configure_file(report/Assets.cpp.in ReportAssets.cpp @ONLY)
target_sources(lacewing_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/ReportAssets.cpp)
lacewing_library(script lacewing_posterior)
lacewing_library(cli lacewing_report lacewing_script lacewing_posterior CLI11::CLI11)

# Shared, these would add to the start-up time of every command.
lacewing_library(repl lacewing_cli lacewing_plot -l:libedit.a -l:libtinfo.a -l:libbsd.a -l:libmd.a)

add_executable(lacewing Main.cpp)
target_link_libraries(lacewing lacewing_repl)
# The program stands in for `jags` when it is called by this name.
add_custom_command(TARGET lacewing POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink lacewing $<TARGET_FILE_DIR:lacewing>/lacewing-jags)
