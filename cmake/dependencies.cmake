# Every dependency is headers alone or a static library, so the program starts without loading them.
find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(pegtl 3.2 REQUIRED)
find_path(BMI_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(BMI_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(BMI_UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(BMI_UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)
if(BMI_BUILD_PROGRAM)
  find_package(CLI11 REQUIRED)
endif()
