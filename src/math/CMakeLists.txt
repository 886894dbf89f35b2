bmi_layer(math
  SOURCES function.cpp gamma.cpp incomplete_beta.cpp incomplete_gamma.cpp logarithms.cpp normal.cpp sketch.cpp von_mises.cpp
  LIBRARIES Boost::headers)
