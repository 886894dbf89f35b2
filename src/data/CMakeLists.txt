bmi_layer(data
  SOURCES advice.cpp binder.cpp catalogue.cpp cell.cpp cell_column.cpp data.cpp decimal_marks.cpp delimiters.cpp
          given.cpp headers.cpp json.cpp json_reader.cpp layout.cpp levels.cpp on_rows.cpp records.cpp rows.cpp
          slice.cpp split.cpp table.cpp table_cells.cpp text.cpp
  USES base
  LIBRARIES taocpp::pegtl ${BMI_UTF8PROC_LIBRARY})
target_include_directories(bmi_data SYSTEM PRIVATE ${BMI_UTF8PROC_INCLUDE_DIR})
