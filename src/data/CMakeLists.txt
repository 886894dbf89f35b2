bmi_layer(data
  SOURCES
    advice.cpp
    binder.cpp
    catalogue.cpp
    cell.cpp
    cell_column.cpp
    csv/decimal_marks.cpp
    csv/delimiters.cpp
    csv/layout.cpp
    csv/records.cpp
    csv/rows.cpp
    csv/summary_row.cpp
    csv/table.cpp
    csv/table_cells.cpp
    data.cpp
    given.cpp
    headers.cpp
    json/json.cpp
    json/json_reader.cpp
    levels.cpp
    on_rows.cpp
    slice.cpp
    split.cpp
    text.cpp
  USES base
  LIBRARIES taocpp::pegtl ${BMI_UTF8PROC_LIBRARY})
target_include_directories(bmi_data SYSTEM PRIVATE ${BMI_UTF8PROC_INCLUDE_DIR})
