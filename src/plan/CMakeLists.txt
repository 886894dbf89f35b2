bmi_layer(plan
  SOURCES chains.cpp checks.cpp draw_table.cpp evaluate.cpp fit.cpp given.cpp infer.cpp
          markov.cpp options.cpp pilot.cpp
  USES base data dist exec graph model sample stats syntax target)
