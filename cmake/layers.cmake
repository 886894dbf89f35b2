# bmi_layer(NAME SOURCES ... [USES layer ...] [LIBRARIES target ...]): one folder of src/.
function(bmi_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES;LIBRARIES")
  list(TRANSFORM ARG_USES PREPEND bmi_)
  add_library(bmi_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(bmi_${name} PUBLIC bmi_settings ${ARG_USES} PRIVATE ${ARG_LIBRARIES})
  target_compile_options(bmi_${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  target_sources(bmi_library PRIVATE $<TARGET_OBJECTS:bmi_${name}>)
endfunction()

# bmi_test(NAME SOURCES ... USES layer ... [LIBRARIES target ...]): one folder of tests/.
function(bmi_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES;LIBRARIES")
  list(TRANSFORM ARG_USES PREPEND bmi_)
  add_executable(test_${name} ${ARG_SOURCES})
  target_link_libraries(test_${name} PRIVATE bmi_test_main ${ARG_USES} ${ARG_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()
