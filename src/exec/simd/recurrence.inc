// A chain of elements, each of which gains the same multiple of the one before.

/// A vector of elements is a fixed mixture of their offsets and of the element before them. That one is
/// carried apart, in every lane, so that a whole vector waits on one multiply-add.
template <std::ptrdiff_t step>
HWY_INLINE double follow_chain_by(double* x, double coefficient, std::size_t count) {
  std::array<double, lanes + 1> powers{1};
  for (std::size_t k = 1; k <= lanes; ++k) powers[k] = powers[k - 1] * coefficient;
  // Window j of this is what element j of a vector gives to each lane, where element 0 is the one before.
  std::array<double, 2 * lanes> reach{};
  for (std::size_t k = 0; k <= lanes; ++k) reach[step > 0 ? lanes - 1 + k : lanes - k] = powers[k];
  const auto window = [&](std::size_t j) { return reach.data() + (step > 0 ? lanes - j : j); };

  constexpr auto width = static_cast<std::ptrdiff_t>(lanes);
  Vector carried = all(*x);
  for (; count >= lanes; count -= lanes, x += step * width) {
    Vector values = zeros();
    Vector last = zeros();
#pragma GCC unroll 8
    for (std::size_t j = 1; j <= lanes; ++j) {
      const Vector offset = all(x[step * static_cast<std::ptrdiff_t>(j)]);
      values = hn::MulAdd(offset, load(window(j)), values);
      last = hn::MulAdd(offset, all(powers[lanes - j]), last);
    }
    store(hn::MulAdd(carried, load(window(0)), values), step > 0 ? x + 1 : x - width);
    carried = hn::MulAdd(carried, all(powers[lanes]), last);
  }
  double value = hn::GetLane(carried);
  for (; count > 0; --count, x += step) value = x[step] += coefficient * value;
  return value;
}

double follow_chain(double* x, std::ptrdiff_t step, double coefficient, std::size_t count) {
  return step > 0 ? follow_chain_by<1>(x, coefficient, count) : follow_chain_by<-1>(x, coefficient, count);
}
