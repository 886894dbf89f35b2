# `./dev fuzz` builds these with Clang, and runs them.
foreach(name data model)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  target_link_libraries(fuzz_${name} PRIVATE bmi_model)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
