bmi_layer(linear
  SOURCES affine_rows.cpp fewer_rows.cpp triangle.cpp
  USES base exec graph math)
