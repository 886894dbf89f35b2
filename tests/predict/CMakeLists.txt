bmi_test(predict SOURCES simulator_test.cpp USES predict data syntax)
