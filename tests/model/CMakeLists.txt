bmi_test(model
  SOURCES axes_test.cpp checkpoints_test.cpp diagnostics_test.cpp excerpt_test.cpp expressions_test.cpp generative_test.cpp
    jeffreys_test.cpp loops_test.cpp missing_test.cpp ranked_test.cpp stacking_test.cpp
  USES model output)
