bmi_layer(plan
  SOURCES chains.cpp checks.cpp closed_form.cpp draw_table.cpp evaluate.cpp fit.cpp given.cpp infer.cpp
          markov.cpp modes.cpp options.cpp pilot.cpp readout.cpp reduction.cpp
  USES base data discrete dist exact exec gaussian graph model sample stats syntax target)
