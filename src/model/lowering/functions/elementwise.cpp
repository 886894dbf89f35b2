#include "model/lowering/align.hpp"
#include "model/lowering/builtin.hpp"

namespace bmi::model {
namespace {

using math::Fn;

template <Fn fn>
Value each(const Arguments& arguments) {
  std::vector<Value> operands;
  for (std::size_t i = 0; i < arguments.values.size(); ++i) operands.push_back(arguments.numeric(i));
  return combine(arguments.at, fn, operands, arguments.spans, arguments.where);
}

constexpr Builtin table[] = {
    {"exp", 1, 1, each<Fn::exp>},
    {"log", 1, 1, each<Fn::log>},
    {"log1p", 1, 1, each<Fn::log1p>},
    {"expm1", 1, 1, each<Fn::expm1>},
    {"log10", 1, 1, each<Fn::log10>},
    {"log2", 1, 1, each<Fn::log2>},
    {"sqrt", 1, 1, each<Fn::sqrt>},
    {"abs", 1, 1, each<Fn::abs>},
    {"floor", 1, 1, each<Fn::floor>},
    {"ceil", 1, 1, each<Fn::ceil>},
    {"round", 1, 1, each<Fn::round>},
    {"sin", 1, 1, each<Fn::sin>},
    {"cos", 1, 1, each<Fn::cos>},
    {"tan", 1, 1, each<Fn::tan>},
    {"asin", 1, 1, each<Fn::asin>},
    {"acos", 1, 1, each<Fn::acos>},
    {"atan", 1, 1, each<Fn::atan>},
    {"atan2", 2, 2, each<Fn::atan2>},
    {"tanh", 1, 1, each<Fn::tanh>},
    {"logit", 1, 1, each<Fn::logit>},
    {"inv_logit", 1, 1, each<Fn::inv_logit>},
    {"probit", 1, 1, each<Fn::probit>},
    {"inv_probit", 1, 1, each<Fn::inv_probit>},
    {"softplus", 1, 1, each<Fn::softplus>},
    {"erf", 1, 1, each<Fn::erf>},
    {"lgamma", 1, 1, each<Fn::lgamma>},
    {"lbeta", 2, 2, each<Fn::lbeta>},
    {"lchoose", 2, 2, each<Fn::lchoose>},
};

}  // namespace

std::span<const Builtin> elementwise_functions() { return table; }

}  // namespace bmi::model
