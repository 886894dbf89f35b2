bmi_test(sample SOURCES independence_test.cpp metric_test.cpp quadrature_test.cpp sampler_test.cpp split_steps_test.cpp trajectory_test.cpp USES sample)
