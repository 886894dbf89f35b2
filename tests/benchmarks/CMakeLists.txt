set(BMI_BENCH_PYTHON "" CACHE FILEPATH "A Python with the benchmark's requirements.txt, to test the benchmark with")

if(BMI_BENCH_PYTHON)
  add_test(NAME benchmark COMMAND ${BMI_BENCH_PYTHON} -B -m unittest benchmarks.benchmark_test
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(benchmark PROPERTIES ENVIRONMENT BMI=$<TARGET_FILE:bmi>)
endif()
