#include "dist/family.hpp"

namespace bmi::dist {

#define BMI_DISTRIBUTION(name) std::vector<Family> name##_families();
#include "dist/families.def"
#undef BMI_DISTRIBUTION

namespace {

struct Catalogue {
  std::vector<std::vector<Family>> distributions{
#define BMI_DISTRIBUTION(name) name##_families(),
#include "dist/families.def"
#undef BMI_DISTRIBUTION
  };
  std::vector<const Family*> families;

  Catalogue() {
    for (const auto& parameterisations : distributions) {
      for (const Family& family : parameterisations) families.push_back(&family);
    }
  }
};

}  // namespace

std::size_t rank_of(Domain domain) {
  switch (domain) {
    case Domain::real:
    case Domain::bound:
    case Domain::positive:
    case Domain::non_negative:
    case Domain::probability:
    case Domain::integer:
    case Domain::count:
    case Domain::size: return 0;
    case Domain::real_vector:
    case Domain::positive_vector:
    case Domain::simplex:
    case Domain::ascending: return 1;
    case Domain::positive_definite:
    case Domain::cholesky_factor: return 2;
  }
  return 0;
}

std::span<const Family* const> all_families() {
  static const Catalogue catalogue;
  return catalogue.families;
}

std::span<const Family* const> families_named(std::string_view name) {
  const auto all = all_families();
  auto first = all.begin();
  while (first != all.end() && (*first)->name != name) ++first;
  auto last = first;
  while (last != all.end() && (*last)->name == name) ++last;
  return {first, last};
}

}  // namespace bmi::dist
