bmi_test(dist SOURCES battery_test.cpp distribution_test.cpp reference.cpp USES dist)
