bmi_layer(sample
  SOURCES chain.cpp climb.cpp ensemble.cpp fitted_proposal.cpp gibbs.cpp independence.cpp
          learn_metric.cpp metric.cpp metropolis.cpp nuts.cpp spectrum.cpp
          start.cpp state.cpp trajectory.cpp warm_up.cpp window.cpp
          modes/jumping.cpp modes/mode.cpp modes/peaks.cpp modes/survey.cpp modes/tempering.cpp
          modes/valley.cpp
          optimise/frame.cpp optimise/kinked.cpp optimise/maximise.cpp optimise/newton.cpp optimise/landscape.cpp
          optimise/verdict.cpp
  USES base math stats
  LIBRARIES Eigen3::Eigen)
target_compile_options(bmi_sample PRIVATE -ftree-vectorize)
