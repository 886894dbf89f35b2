# What `cmake --install` gives, in components. Nothing installed names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(BMI_BUILD_PROGRAM)
  install(TARGETS bmi COMPONENT program)
endif()

install(TARGETS bmi_library bmi_c EXPORT bmi
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  ARCHIVE COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/bmi TYPE INCLUDE COMPONENT development)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bmi)
install(EXPORT bmi NAMESPACE bmi:: FILE bmi-targets.cmake DESTINATION ${package_dir} COMPONENT development)
write_basic_package_version_file(bmi-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/bmi-config.cmake ${PROJECT_BINARY_DIR}/bmi-config-version.cmake
  DESTINATION ${package_dir} COMPONENT development)

set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${pkgconfig_dir} OUTPUT_VARIABLE to_headers)
foreach(name bmi bmi++)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
endforeach()

# GNUInstallDirs would name the folder after a host's project.
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/bmi)
install(FILES README.md CHANGELOG.md THIRD_PARTY_NOTICES.md DESTINATION ${doc_dir} COMPONENT documentation)
install(DIRECTORY docs models DESTINATION ${doc_dir} COMPONENT documentation PATTERN __pycache__ EXCLUDE)
