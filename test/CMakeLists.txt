find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One test program for each folder of unit/, linked with the library of that name.
foreach(folder math random diagnostics output mcmc syntax data)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} lacewing_${folder} GTest::gtest_main GTest::gmock rapidcheck)
    add_test(NAME ${folder} COMMAND test_${folder})
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
  endif()
endforeach()

find_package(benchmark REQUIRED)
add_executable(benchmark_kernels benchmarks/Kernels.cpp benchmarks/Models.cpp)
target_link_libraries(benchmark_kernels lacewing_driver benchmark::benchmark)
target_link_options(benchmark_kernels PRIVATE LINKER:--wrap=_Znwm)
