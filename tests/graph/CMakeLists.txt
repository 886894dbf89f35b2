bmi_test(graph
  SOURCES affine_test.cpp differentiate_test.cpp rules_test.cpp scan_test.cpp simplify_test.cpp structure_test.cpp
  USES exec graph)
