# How all of bmi's own code is compiled.
add_library(bmi_settings INTERFACE)
target_include_directories(bmi_settings INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

if(PROJECT_IS_TOP_LEVEL)
  target_compile_options(bmi_settings INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Werror=switch -Wno-missing-field-initializers)
else()
  # A host's flags reach this code too. Its warnings are meant for its own, and bmi needs NaN and infinity.
  target_compile_options(bmi_settings INTERFACE -w -fno-fast-math $<$<CONFIG:>:-O2>)
  target_compile_definitions(bmi_settings INTERFACE $<$<CONFIG:>:NDEBUG>)
endif()

# No contraction: a result must not depend on where the compiler chose to fuse a multiply and an add.
target_compile_options(bmi_settings INTERFACE
  -ffp-contract=off -fno-math-errno $<$<BOOL:${BMI_WARNINGS_ARE_ERRORS}>:-Werror>)

# On Arm, GCC remarks on every pair of doubles, whose calling convention it changed in version 10.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  target_compile_options(bmi_settings INTERFACE -Wno-psabi)
endif()

# The std::stable_sort of libstdc++ 12 calls a function that it deprecates, and Clang blames the caller.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles("#include <cstddef>\nstatic_assert(_GLIBCXX_RELEASE == 12);\nint main() {}"
                            BMI_HAS_LIBSTDCXX_12)
  target_compile_options(bmi_settings INTERFACE $<$<BOOL:${BMI_HAS_LIBSTDCXX_12}>:-Wno-deprecated-declarations>)
endif()
