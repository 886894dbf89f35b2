bmi_layer(syntax
  SOURCES build.cpp essence.cpp explain.cpp habits.cpp influences.cpp model.cpp parse.cpp typography.cpp
          walk.cpp words.cpp
  USES base data
  LIBRARIES taocpp::pegtl)
target_include_directories(bmi_syntax PRIVATE ${PROJECT_SOURCE_DIR})
