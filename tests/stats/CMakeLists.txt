bmi_test(stats SOURCES psis_test.cpp ranks_test.cpp summary_test.cpp tails_test.cpp USES base stats)
