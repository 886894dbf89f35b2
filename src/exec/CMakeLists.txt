bmi_layer(exec
  SOURCES array_steps.cpp code.cpp compile.cpp eliminator.cpp factors.cpp fuse.cpp linear_algebra.cpp
    linear_recurrence.cpp pass.cpp places.cpp program.cpp rotator.cpp runs.cpp schedule.cpp tall_matrix.cpp tape_order.cpp
    unroll.cpp simd/kernels.cpp
  USES base graph math)
target_include_directories(bmi_exec SYSTEM PRIVATE ${BMI_HIGHWAY_INCLUDE_DIR})
