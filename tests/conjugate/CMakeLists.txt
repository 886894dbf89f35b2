bmi_test(conjugate SOURCES collapse_test.cpp USES conjugate)
