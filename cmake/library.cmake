# bmi::bmi, the C++ library: one archive, to which each layer adds its objects.
add_library(bmi_library STATIC)
add_library(bmi::bmi ALIAS bmi_library)
set_target_properties(bmi_library PROPERTIES
  OUTPUT_NAME bmi++ EXPORT_NAME bmi LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(bmi_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(bmi_library INTERFACE cxx_std_20)
target_link_libraries(bmi_library PRIVATE Threads::Threads)

# The one dependency that is not headers alone goes into the archive, so that a host need not have it.
if(BMI_UTF8PROC_LIBRARY MATCHES "\\.a$")
  set(utf8proc_object ${PROJECT_BINARY_DIR}/utf8proc.o)
  add_custom_command(OUTPUT ${utf8proc_object}
    COMMAND ${CMAKE_LINKER} -r --whole-archive ${BMI_UTF8PROC_LIBRARY} -o ${utf8proc_object}
    DEPENDS ${BMI_UTF8PROC_LIBRARY} VERBATIM)
  target_sources(bmi_library PRIVATE ${utf8proc_object})
else()
  set(shared_utf8proc ${BMI_UTF8PROC_LIBRARY})
  target_link_libraries(bmi_library PRIVATE ${shared_utf8proc})
endif()
