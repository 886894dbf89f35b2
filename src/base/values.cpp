#include "base/values.hpp"

namespace bmi {

Values share(std::vector<double> numbers) {
  return std::make_shared<const SharedNumbers>(std::move(numbers));
}

Values borrow(std::span<const double> numbers, std::shared_ptr<const void> owner) {
  return std::make_shared<const SharedNumbers>(numbers, std::move(owner));
}

}  // namespace bmi
