bmi_test(host SOURCES data_test.cpp density_test.cpp promises_test.cpp USES output plan)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME host_symbols
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/symbols_test.py $<TARGET_FILE:bmi::bmi>)

# The manual's examples, which see only what a host does.
set(pages ${PROJECT_SOURCE_DIR}/docs/library.md ${PROJECT_SOURCE_DIR}/docs/many.md)
add_custom_command(OUTPUT manual.cpp
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/manual.py manual.cpp ${pages}
  DEPENDS manual.py ${pages})
add_executable(test_host_manual manual.cpp)
target_link_libraries(test_host_manual PRIVATE bmi::bmi)
target_compile_options(test_host_manual PRIVATE -O0)
add_test(NAME host_manual COMMAND test_host_manual)
