bmi_layer(discrete
  SOURCES batch.cpp buckets.cpp collapse.cpp elements.cpp enumerate.cpp factor_graph.cpp
          finite.cpp log_total.cpp scopes.cpp
  USES base dist exec graph math model)
