bmi_test(stats SOURCES summary_test.cpp USES base stats)
