// Block kernels that do two elementwise operations, with the same roundings as two kernels would.

/// The kernel of f(a, b, c), where `a` is no scalar.
template <auto f>
BlockKernel ternary(ScalarMask scalars) {
  return std::array{map<f, 0>, map<f, 2>, map<f, 4>, map<f, 6>}[scalars >> 1];
}

template <auto product, Accumulation accumulation>
HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector c) {
  if (accumulation == Accumulation::product_plus_c) return product(a, b) + c;
  return accumulation == Accumulation::product_minus_c ? product(a, b) - c : c - product(a, b);
}

template <auto product>
BlockKernel multiply_add_for(Accumulation accumulation, ScalarMask scalars) {
  using enum Accumulation;
  if (accumulation == product_plus_c) return ternary<multiply_add<product, product_plus_c>>(scalars);
  if (accumulation == product_minus_c) return ternary<multiply_add<product, product_minus_c>>(scalars);
  return ternary<multiply_add<product, c_minus_product>>(scalars);
}

BlockKernel multiply_add_kernel(Fn product, Accumulation accumulation, ScalarMask scalars) {
  return product == Fn::chain ? multiply_add_for<chain>(accumulation, scalars)
                              : multiply_add_for<multiply>(accumulation, scalars);
}

template <auto first, auto product>
HWY_INLINE Vector product_after(Vector a, Vector b, Vector c) {
  return product(first(a, b), c);
}

template <auto product>
BlockKernel product_after_for(Fn first, ScalarMask scalars) {
  if (first == Fn::subtract) return ternary<product_after<subtract, product>>(scalars);
  if (first == Fn::chain) return ternary<product_after<chain, product>>(scalars);
  return ternary<product_after<multiply, product>>(scalars);
}

BlockKernel product_after_kernel(Fn first, Fn product, ScalarMask scalars) {
  return product == Fn::chain ? product_after_for<chain>(first, scalars)
                              : product_after_for<multiply>(first, scalars);
}
