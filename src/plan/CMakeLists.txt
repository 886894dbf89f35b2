bmi_layer(plan
  SOURCES carrying.cpp chains.cpp checks.cpp closed_form.cpp dispersal.cpp halves.cpp
          draw_table.cpp evaluate.cpp fit.cpp given.cpp infer.cpp
          markov.cpp modes.cpp options.cpp pilot.cpp readout.cpp reduction.cpp
          estimate.cpp evidence.cpp independent.cpp laplace.cpp maximum.cpp simulation.cpp
  USES base data discrete dist exact exec gaussian graph model predict sample stats syntax target)
