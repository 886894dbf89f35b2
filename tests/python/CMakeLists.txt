find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

foreach(name arviz dask doctests frames interrupt model pickle run_many)
  add_test(NAME python_${name} COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(python_${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "BMI=$<TARGET_FILE:bmi>;PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
