bmi_layer(gaussian
  SOURCES block.cpp collapse.cpp compress.cpp normal_site.cpp plan_rotations.cpp step_cost.cpp
  USES base dist exact exec graph linear math model)
