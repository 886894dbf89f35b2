bmi_layer(predict
  SOURCES
    direct.cpp
    recurrence.cpp
    simulator.cpp
    steps.cpp
  USES base dist exec graph model)
