cmake_minimum_required(VERSION 3.25)
project(lacewing VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Most of the compiler's time goes on headers, so the files of a folder are compiled in batches.
option(CMAKE_UNITY_BUILD "Compile several files at once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Assertions guard our own invariants and stay on; Eigen's are too costly for inner loops.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -fno-math-errno")
add_compile_definitions(EIGEN_NO_DEBUG EIGEN_MPL2_ONLY)
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
add_compile_options(-ffunction-sections -fdata-sections -fno-pie)
# A static LLVM in a fixed-address program starts four times faster than a shared one.
add_link_options(-B/usr/lib/llvm-19/bin -fuse-ld=lld -no-pie LINKER:--gc-sections)

set(LACEWING_SANITIZE "" CACHE STRING "With clang: address, which includes UBSan and fuzzing, or thread")
if(LACEWING_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -fno-math-errno -gline-tables-only -w -D_GLIBCXX_ASSERTIONS")
  set(sanitizers -fsanitize=${LACEWING_SANITIZE})
  if(LACEWING_SANITIZE STREQUAL address)
    # Generated kernels have no signature for the `function` check to read. The other three add a test
    # to most uses of a pointer, for faults that ASan reports too.
    list(APPEND sanitizers -fsanitize=undefined -fno-sanitize-recover=all
         -fno-sanitize=function,vptr,null,pointer-overflow)
  endif()
  add_compile_options(${sanitizers})
  add_link_options(${sanitizers})
endif()

find_package(Boost 1.81 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(Threads REQUIRED)

# What every target of ours is built with.
add_library(lacewing_options INTERFACE)
target_include_directories(lacewing_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(lacewing_options INTERFACE
  -Wall -Wextra -Werror -Wno-missing-field-initializers)
target_link_libraries(lacewing_options INTERFACE fmt::fmt)

# Builds the sources of `folder` into the library lacewing_<folder>, which may use those named after it.
function(lacewing_library folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(lacewing_${folder} STATIC ${sources})
  target_link_libraries(lacewing_${folder} PUBLIC lacewing_options ${ARGN})
endfunction()

add_subdirectory(runtime)
# Coverage guides the fuzzers through the readers. In the runtime it would only slow the tests.
if(LACEWING_SANITIZE STREQUAL address)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
add_subdirectory(grammar)
add_subdirectory(stdlib)
add_subdirectory(compiler)

option(LACEWING_TESTS "Build the tests and benchmarks" ON)
if(LACEWING_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
