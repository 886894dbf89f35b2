find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 CONFIG REQUIRED HINTS ${nanobind_dir})

nanobind_add_module(bmi_python STABLE_ABI NB_SUPPRESS_WARNINGS PROTECT_STACK
  commands.cpp data.cpp density.cpp fit.cpp many.cpp module.cpp records.cpp waiting.cpp)
target_include_directories(bmi_python SYSTEM PRIVATE ${BMI_XXHASH_INCLUDE_DIR})
target_link_libraries(bmi_python PRIVATE bmi::bmi bmi_settings)

# With a C++ runtime of its own, it loads beside any other, such as the older one of a conda environment.
if(BMI_HAS_STATIC_RUNTIME)
  target_link_options(bmi_python PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
endif()

# The build folder has the whole package, for PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/bmi)
set_target_properties(bmi_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/bmi bmi/*.py*)
file(MAKE_DIRECTORY ${package})
foreach(name ${modules} py.typed)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/bmi/${name} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS bmi_python DESTINATION bmi COMPONENT wheel EXCLUDE_FROM_ALL)
  install(TARGETS bmi DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel EXCLUDE_FROM_ALL)
endif()
