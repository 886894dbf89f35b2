bmi_test(dist SOURCES battery_test.cpp distribution_test.cpp extremes_test.cpp information_test.cpp maxent_test.cpp reference.cpp USES dist)
