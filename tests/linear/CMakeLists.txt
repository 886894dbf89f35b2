bmi_test(linear SOURCES rows_test.cpp USES linear)
