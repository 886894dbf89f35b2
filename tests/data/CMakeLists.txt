bmi_test(data SOURCES binding_test.cpp json_test.cpp large_table_test.cpp table_test.cpp USES data)
