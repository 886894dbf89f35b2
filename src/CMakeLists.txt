# The layers, lowest first. Each includes only those before it.
add_subdirectory(base)
add_subdirectory(math)
add_subdirectory(data)
add_subdirectory(syntax)
add_subdirectory(graph)
add_subdirectory(exec)
add_subdirectory(dist)
add_subdirectory(model)
add_subdirectory(exact)
add_subdirectory(target)
add_subdirectory(stats)
add_subdirectory(sample)
add_subdirectory(plan)
add_subdirectory(output)

# The whole library, as a program outside it links to it.
add_library(bmi_library INTERFACE)
add_library(bmi::bmi ALIAS bmi_library)
target_include_directories(bmi_library INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(bmi_library INTERFACE cxx_std_20)
target_link_libraries(bmi_library INTERFACE $<LINK_ONLY:bmi_plan> $<LINK_ONLY:bmi_output>)

add_subdirectory(cli)
