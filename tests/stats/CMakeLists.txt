bmi_test(stats SOURCES summary_test.cpp tails_test.cpp USES base stats)
