bmi_test(math SOURCES function_test.cpp USES base math)
