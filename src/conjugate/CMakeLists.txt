bmi_layer(conjugate
  SOURCES collapse.cpp layer.cpp marginal.cpp prior.cpp weights.cpp
  USES base dist exec gaussian graph math model)
