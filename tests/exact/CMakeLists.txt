bmi_test(exact
  SOURCES conjugacy_test.cpp laws_test.cpp many_rows_test.cpp posterior_test.cpp random_models.cpp
          random_models_test.cpp
  USES exact)
