bmi_test(output
  SOURCES
    decimals_test.cpp
    error_text_test.cpp
    formats_test.cpp
    table_test.cpp
    workflow_test.cpp
  USES output)
