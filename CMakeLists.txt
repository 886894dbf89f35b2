cmake_minimum_required(VERSION 3.22)
project(bmi VERSION 0.3.0 DESCRIPTION "A Bayesian modelling language and interpreter" LANGUAGES CXX)

option(BMI_BUILD_PROGRAM "Build the program" ${PROJECT_IS_TOP_LEVEL})
option(BMI_INSTALL "Make rules to install and package bmi" ${PROJECT_IS_TOP_LEVEL})
if(SKBUILD)  # pip is making a wheel.
  set(BMI_BUILD_PYTHON ON)
else()
  option(BMI_BUILD_PYTHON "Build the Python package" OFF)
  option(BMI_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
endif()
option(BMI_WARNINGS_ARE_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# The same objects go into programs and shared libraries, which export only what they mark.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(cmake/dependencies.cmake)
include(cmake/settings.cmake)
include(cmake/library.cmake)
include(cmake/layers.cmake)

add_subdirectory(src)

if(BMI_INSTALL)
  include(cmake/install.cmake)
  if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
    include(cmake/deb.cmake)
  endif()
endif()

if(BMI_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
