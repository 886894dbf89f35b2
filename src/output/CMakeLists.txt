bmi_layer(output
  SOURCES
    calibration.cpp
    chunks.cpp
    comparison.cpp
    csv.cpp
    dot.cpp
    error_text.cpp
    explanation.cpp
    groups.cpp
    histogram.cpp
    html/chart.cpp
    html/comparison_page.cpp
    html/draws.cpp
    html/fit_page.cpp
    html/intervals.cpp
    html/markup.cpp
    html/page.cpp
    html/posteriors.cpp
    html/predictive.cpp
    html/style.cpp
    html/subject.cpp
    json.cpp
    json_writer.cpp
    names.cpp
    prediction.cpp
    simulated_data.cpp
    table.cpp
    text/decimals.cpp
    text/figures.cpp
    text/grid.cpp
    text/layout.cpp
    text/unicode.cpp
  USES base
  LIBRARIES  ${BMI_UTF8PROC_LIBRARY})
target_include_directories(bmi_output SYSTEM PRIVATE ${BMI_UTF8PROC_INCLUDE_DIR})
set_source_files_properties(names.cpp PROPERTIES COMPILE_DEFINITIONS BMI_VERSION="${PROJECT_VERSION}")
