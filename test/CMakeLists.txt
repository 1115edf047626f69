find_package(benchmark REQUIRED)
find_package(GTest REQUIRED)
find_package(Python3 REQUIRED)
find_package(rapidcheck REQUIRED)
find_file(LIT lit.py REQUIRED HINTS /usr/lib/llvm-19/build/utils/lit)

# One test program for each folder of unit/.
file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit CONFIGURE_DEPENDS unit/*)
foreach(folder ${folders})
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} lacewing_driver lacewing_plot GTest::gtest_main GTest::gmock
                          rapidcheck)
    # Assertion macros are slow to optimise, and the work is done in the libraries.
    target_compile_options(test_${folder} PRIVATE -O0)
    add_test(NAME ${folder} COMMAND test_${folder})
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
  endif()
endforeach()

add_test(NAME lit COMMAND Python3::Interpreter ${LIT} -sv --param bin=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                          --param out=${CMAKE_CURRENT_BINARY_DIR}/lit ${CMAKE_CURRENT_SOURCE_DIR}/lit)

add_subdirectory(fuzz)

add_executable(benchmark_kernels benchmarks/ByHand.cpp benchmarks/Kernels.cpp benchmarks/Models.cpp)
target_link_libraries(benchmark_kernels lacewing_driver benchmark::benchmark)
set_target_properties(benchmark_kernels PROPERTIES UNITY_BUILD OFF)
target_link_options(benchmark_kernels PRIVATE LINKER:--wrap=_Znwm)
target_compile_options(benchmark_kernels PRIVATE -ffp-contract=fast)

add_executable(check_kernels calibration/CheckKernels.cpp)
target_link_libraries(check_kernels lacewing_driver)
target_compile_options(check_kernels PRIVATE -O0)
add_test(NAME calibration
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/calibration/calibrate.py
                 ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} --replicates 15 --models 40)
