find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(name calibrate commands compare examples explain files groups layers manual predict report simulate stored_fit
             terminal transcripts)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT BMI=$<TARGET_FILE:bmi>)
endforeach()
