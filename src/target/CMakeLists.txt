bmi_layer(target
  SOURCES centring.cpp curvature.cpp density.cpp improper.cpp interval.cpp jumps.cpp matrix.cpp merge.cpp narrow.cpp start.cpp
          kinks.cpp objective.cpp ridge.cpp target.cpp total.cpp transform.cpp whole.cpp
  USES base discrete dist exec graph math model)
