bmi_layer(sample
  SOURCES
    chain.cpp
    climb.cpp
    ensemble.cpp
    evidence/bridge_sampling.cpp
    evidence/envelope.cpp
    evidence/stepping_stones.cpp
    fitted_proposal.cpp
    gibbs.cpp
    independence.cpp
    learn_metric.cpp
    metric.cpp
    metropolis.cpp
    modes/jumping.cpp
    modes/ladder.cpp
    modes/mode.cpp
    modes/peaks.cpp
    modes/reference.cpp
    modes/survey.cpp
    modes/tempering.cpp
    modes/valley.cpp
    nuts.cpp
    optimise/frame.cpp
    optimise/kinked.cpp
    optimise/landscape.cpp
    optimise/maximise.cpp
    optimise/newton.cpp
    optimise/verdict.cpp
    spectrum.cpp
    start.cpp
    state.cpp
    trajectory.cpp
    warm_up.cpp
    window.cpp
  USES base math stats
  LIBRARIES Eigen3::Eigen)
target_compile_options(bmi_sample PRIVATE -ftree-vectorize)
