#include "output/names.hpp"

#include "base/diagnostic.hpp"
#include "bmi/output.hpp"

namespace bmi {

std::string_view version() { return BMI_VERSION; }

std::string_view output::title_of(Method method) {
  switch (method) {
    case Method::exact: return "exact";
    case Method::nuts: return "NUTS";
    case Method::mh: return "Metropolis-Hastings";
    case Method::laplace: return "Laplace's approximation";
    case Method::map: return "maximum a posteriori";
    case Method::mle: return "maximum likelihood";
    case Method::quadrature: return "quadrature";
    case Method::automatic: break;
  }
  fail_internal("a fit does not say which method ran");
}

}  // namespace bmi
