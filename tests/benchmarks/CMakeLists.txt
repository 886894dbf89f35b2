set(BMI_BENCH_PYTHON "" CACHE FILEPATH "A Python with the benchmark's requirements.txt, to test the benchmark with")

enable_language(C)
add_executable(driver_c EXCLUDE_FROM_ALL drivers/driver.c)
set_target_properties(driver_c PROPERTIES C_STANDARD 11)
target_link_libraries(driver_c PRIVATE bmi::c)
add_executable(driver_cpp EXCLUDE_FROM_ALL drivers/driver.cpp)
target_link_libraries(driver_cpp PRIVATE bmi::bmi bmi_settings)

if(BMI_BUILD_PYTHON)
  if(BMI_BENCH_PYTHON)
    set(when_tested ALL)
    add_test(NAME benchmark COMMAND ${BMI_BENCH_PYTHON} -B -m unittest benchmarks.benchmark_test
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
    set_tests_properties(benchmark PROPERTIES ENVIRONMENT BMI=$<TARGET_FILE:bmi>)
  endif()
  # All that the benchmark times.
  add_custom_target(benchmark ${when_tested})
  add_dependencies(benchmark bmi bmi_python driver_c driver_cpp)
endif()
