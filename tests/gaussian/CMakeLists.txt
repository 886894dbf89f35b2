bmi_test(gaussian SOURCES collapse_test.cpp compress_test.cpp USES gaussian)
