#include "model/lowering/value.hpp"

#include "graph/ops.hpp"

namespace bmi::model {

Value drop_first_axis(Value value) {
  Shape shape = value.expr->shape;
  shape.erase(shape.begin() + (value.per_pass ? 1 : 0));
  value.expr = graph::reshape(value.expr, shape);
  value.axes.erase(value.axes.begin());
  return value;
}

}  // namespace bmi::model
