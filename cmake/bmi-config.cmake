include(CMakeFindDependencyMacro)
find_dependency(Threads)

# The targets find the headers relative to their own file, which /lib, a link to /usr/lib, would mislead.
get_filename_component(bmi_TARGETS_FILE "${CMAKE_CURRENT_LIST_DIR}/bmi-targets.cmake" REALPATH)
include("${bmi_TARGETS_FILE}")
