#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "base/format.hpp"
#include "bmi/options.hpp"

namespace bmi {
namespace {

template <typename Choice>
struct Named {
  std::string_view name;
  Choice choice;
};

constexpr auto methods = std::to_array<Named<Method>>({{"auto", Method::automatic},
                                                       {"exact", Method::exact},
                                                       {"quadrature", Method::quadrature},
                                                       {"nuts", Method::nuts},
                                                       {"mh", Method::mh},
                                                       {"laplace", Method::laplace},
                                                       {"map", Method::map},
                                                       {"mle", Method::mle}});

constexpr auto evidence_methods =
    std::to_array<Named<EvidenceMethod>>({{"auto", EvidenceMethod::automatic},
                                          {"bridge", EvidenceMethod::bridge},
                                          {"tempering", EvidenceMethod::tempering}});

template <typename Choice, std::size_t size>
Choice look_up(const std::array<Named<Choice>, size>& choices, std::string_view name, std::string_view what) {
  std::vector<std::string> names;
  for (const Named<Choice>& named : choices) {
    if (named.name == name) return named.choice;
    names.emplace_back(named.name);
  }
  names.pop_back();
  fail_usage(format("there is no {} called '{}'", what, name),
             format("choose {} or {}", join(names, ", "), choices.back().name));
}

}  // namespace

std::string_view to_string(Method method) {
  return std::ranges::find(methods, method, &Named<Method>::choice)->name;
}

Method method_named(std::string_view name) { return look_up(methods, name, "method"); }

EvidenceMethod evidence_method_named(std::string_view name) {
  return look_up(evidence_methods, name, "evidence method");
}

}  // namespace bmi
