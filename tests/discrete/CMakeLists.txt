bmi_test(discrete SOURCES collapse_test.cpp enumerate_test.cpp USES discrete)
