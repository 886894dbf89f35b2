# A sanitized library can go only into programs that were built the same way.
if(NOT BMI_INSTALL OR NOT PROJECT_IS_TOP_LEVEL OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(name deb foreign install)
  add_test(NAME package_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(package_${name} PROPERTIES
    ENVIRONMENT "BMI_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
