// The vector of the target being compiled. Like the other .inc files, this is a part of kernels.cpp.

namespace hn = hwy::HWY_NAMESPACE;
using math::Fn;

using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
using BitsTag = hn::RebindToUnsigned<Tag>;
using Bits = hn::Vec<BitsTag>;

constexpr Tag tag;
constexpr BitsTag bits_tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);

HWY_INLINE Vector all(double x) { return hn::Set(tag, x); }
HWY_INLINE Vector zeros() { return hn::Zero(tag); }
HWY_INLINE Vector load(const double* from) { return hn::LoadU(tag, from); }
HWY_INLINE void store(Vector x, double* to) { hn::StoreU(x, tag, to); }
HWY_INLINE Bits bits_of(Vector x) { return hn::BitCast(bits_tag, x); }
HWY_INLINE Vector from_bits(Bits x) { return hn::BitCast(tag, x); }
HWY_INLINE double total(Vector x) { return hn::GetLane(hn::SumOfLanes(tag, x)); }

/// `x` with zeros after its first `count` lanes.
HWY_INLINE Vector first_lanes(Vector x, std::size_t count) {
  return hn::IfThenElseZero(hn::FirstN(tag, count), x);
}

/// Operand `which` of a block kernel, which is a column or one number for all rows.
template <ScalarMask scalars, unsigned which>
class Operand {
 public:
  HWY_INLINE explicit Operand(const double* values) : values_(values), scalar_(is_scalar ? *values : 0) {}
  HWY_INLINE Vector operator[](std::size_t i) const { return is_scalar ? all(scalar_) : load(values_ + i); }

 private:
  static constexpr bool is_scalar = (scalars >> which & 1) != 0;
  const double* values_;
  double scalar_;
};
