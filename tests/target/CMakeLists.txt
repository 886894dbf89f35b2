bmi_test(target
  SOURCES centring_test.cpp concave_test.cpp jumps_test.cpp merge_test.cpp narrow_test.cpp total_test.cpp transform_test.cpp
  USES target)
