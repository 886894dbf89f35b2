bmi_test(exec
  SOURCES factors_test.cpp functions_test.cpp long_pass_test.cpp matrices_test.cpp program_test.cpp
          random_graphs_test.cpp reference.cpp scan_test.cpp
  USES exec)
