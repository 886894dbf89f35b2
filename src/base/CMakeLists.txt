bmi_layer(base
  SOURCES allowance.cpp deadline.cpp diagnostic.cpp distinct.cpp format.cpp hash.cpp huge_pages.cpp line_index.cpp
          method_names.cpp
          numbering.cpp parallel.cpp rng.cpp size.cpp source.cpp spare_threads.cpp spelling.cpp values.cpp
  LIBRARIES Boost::headers fmt::fmt-header-only Threads::Threads)
target_include_directories(bmi_base SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(bmi_base SYSTEM PRIVATE ${BMI_XXHASH_INCLUDE_DIR})
