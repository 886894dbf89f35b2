#include "output/names.hpp"

#include "base/diagnostic.hpp"
#include "bmi/output.hpp"

namespace bmi {

std::string_view version() { return BMI_VERSION; }

output::MethodNames output::names_of(Method method) {
  switch (method) {
    case Method::exact: return {"exact", "exact"};
    case Method::nuts: return {"nuts", "NUTS"};
    case Method::mh: return {"mh", "Metropolis-Hastings"};
    case Method::laplace: return {"laplace", "Laplace's approximation"};
    case Method::map: return {"map", "maximum a posteriori"};
    case Method::mle: return {"mle", "maximum likelihood"};
    case Method::quadrature: return {"quadrature", "quadrature"};
    case Method::automatic: break;
  }
  fail_internal("a fit does not say which method ran");
}

}  // namespace bmi
