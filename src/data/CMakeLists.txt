bmi_layer(data
  SOURCES advice.cpp binder.cpp catalogue.cpp cell.cpp cell_column.cpp data.cpp given.cpp headers.cpp
          json.cpp json_reader.cpp layout.cpp records.cpp table.cpp text.cpp
  USES base
  LIBRARIES taocpp::pegtl)
