bmi_test(syntax SOURCES errors_test.cpp parse_test.cpp USES syntax)
