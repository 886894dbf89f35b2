bmi_test(plan
  SOURCES
    checks_test.cpp
    discrete_test.cpp
    estimates_test.cpp
    evaluate_test.cpp
    evidence_test.cpp
    improper_test.cpp
    independence_test.cpp
    modes_test.cpp
    options_test.cpp
    posterior_test.cpp
    quadrature_test.cpp
    remedies_test.cpp
    rewrites_test.cpp
    simulation_test.cpp
  USES plan)
