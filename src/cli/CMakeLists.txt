add_executable(bmi
  arguments.cpp
  commands/calibrate.cpp
  commands/compare.cpp
  commands/eval.cpp
  commands/explain.cpp
  commands/predict.cpp
  commands/run.cpp
  commands/simulate.cpp
  file_names.cpp
  groups.cpp
  inputs.cpp
  interrupt.cpp
  main.cpp
  option.cpp
  outputs.cpp
  request.cpp
  spool.cpp
  terminal.cpp)
target_link_libraries(bmi PRIVATE bmi::bmi bmi_settings CLI11::CLI11)
set_target_properties(bmi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(bmi PRIVATE $<$<CONFIG:Release>:-O1>)

# A sanitizer brings its own allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_sources(bmi PRIVATE allocation.cpp)
endif()

# Loading the C++ runtime takes longer than a small fit. The C library stays shared, for iconv's converters.
include(CheckLinkerFlag)
set(static_runtime -static-libstdc++ -static-libgcc)
check_linker_flag(CXX "${static_runtime}" BMI_HAS_STATIC_RUNTIME)
if(BMI_HAS_STATIC_RUNTIME)
  target_link_options(bmi PRIVATE ${static_runtime})
endif()
