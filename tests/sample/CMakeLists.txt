bmi_test(sample SOURCES metric_test.cpp sampler_test.cpp trajectory_test.cpp USES sample)
