#pragma once

#include "exact/algebra/element_analysis.hpp"
#include "exact/algebra/kernel.hpp"

namespace bmi::exact {

/// A function of one unknown x, simple enough to be a term of the log of a `Kernel`.
struct Form {
  enum class Kind : std::uint8_t {
    constant,   ///< offset
    power,      ///< offset + factor x^exponent
    logarithm,  ///< offset + factor log(x) + complement log(1 - x)
    other,
  };
  Kind kind = Kind::constant;
  Column column = 0;
  double offset = 0;
  double factor = 0;
  double exponent = 1;
  double complement = 0;

  bool is_monomial() const { return kind == Kind::power && offset == 0; }
};

/// The algebra of forms. Powers and logs are taken only of unknowns that `kernels` bound below by 0.
class FormRules {
 public:
  using Element = Form;

  explicit FormRules(std::span<const Kernel> kernels) : kernels_(kernels) {}

  static Form constant(double value) { return {.offset = value}; }
  static Form unknown(Column column) { return {.kind = Form::Kind::power, .column = column, .factor = 1}; }
  static bool follows(math::Fn fn);
  Form apply(Expr node, const std::array<Form, 3>& operands) const;
  static Form add(const Form& a, const Form& b);

  static Form scaled(Form a, double by);
  Form raised(const Form& a, double exponent) const;
  Form log_of_size(const Form& a) const;  ///< log |a|
  bool is_never_negative(Column column) const { return kernels_[column].lower >= 0; }

 private:
  std::span<const Kernel> kernels_;
};

using Forms = ElementAnalysis<FormRules>;

}  // namespace bmi::exact
