add_library(fuzz_targets OBJECT Targets.cpp)
target_link_libraries(fuzz_targets PUBLIC lacewing_script)

# Every build replays the seeds, among which are the inputs that have found faults.
add_executable(fuzz_replay Replay.cpp)
target_link_libraries(fuzz_replay fuzz_targets)
add_test(NAME fuzz_seeds COMMAND sh -c [["$0" "$1" "$2" seeds && "$3" seeds/*]] ${Python3_EXECUTABLE}
                                 ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py $<TARGET_FILE:lacewing>
                                 $<TARGET_FILE:fuzz_replay>)

if(LACEWING_SANITIZE STREQUAL address)
  add_executable(fuzzer Fuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT Fuzzer.cpp) # so that it keeps compiling
endif()
target_link_libraries(fuzzer fuzz_targets)
foreach(target fuzz_targets fuzz_replay fuzzer)
  target_compile_options(${target} PRIVATE $<$<NOT:$<BOOL:${LACEWING_SANITIZE}>>:-O0>)
endforeach()
