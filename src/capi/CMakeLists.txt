# bmi::c, the shared library. Its soname changes only if a program that was linked to it could break.
add_library(bmi_c SHARED
  commands.cpp data.cpp density.cpp error.cpp figures.cpp formats.cpp model.cpp options.cpp result.cpp)
add_library(bmi::c ALIAS bmi_c)
set_target_properties(bmi_c PROPERTIES
  OUTPUT_NAME bmi EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} EXCLUDE_FROM_ALL $<NOT:$<BOOL:${BMI_INSTALL}>>)
target_include_directories(bmi_c INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(bmi_c PRIVATE bmi::bmi bmi_settings)
target_compile_options(bmi_c PRIVATE $<$<CONFIG:Release>:-O1>)

# Hidden visibility would still export the standard library's templates, and utf8proc.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(bmi_c PRIVATE "LINKER:--version-script=${exports}")
  set_target_properties(bmi_c PROPERTIES LINK_DEPENDS ${exports})
endif()
