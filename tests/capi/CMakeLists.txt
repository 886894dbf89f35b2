enable_language(C)

add_executable(test_capi commands_test.c data_test.c density_test.c errors_test.c host_test.c main.c)
target_link_libraries(test_capi PRIVATE bmi::c bmi_settings Threads::Threads m)
target_compile_options(test_capi PRIVATE -O0)
# Linking as C++ brings in the runtime of any sanitizer that the library was built with.
set_target_properties(test_capi PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
add_test(NAME capi COMMAND test_capi)
