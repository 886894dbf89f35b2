bmi_layer(stats
  SOURCES
    autocovariance.cpp
    bridge.cpp
    order.cpp
    psis.cpp
    ranks.cpp
    split_chains.cpp
    summary.cpp
    tails.cpp
  USES base exec graph math
  LIBRARIES Eigen3::Eigen)
target_compile_options(bmi_stats PRIVATE -ftree-vectorize)
