#include "base/rng.hpp"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

#include "base/hash.hpp"

namespace bmi {

Rng::Rng(std::uint64_t seed, std::string_view purpose, std::uint64_t chain) {
  const std::uint64_t key = hash_mix(hash_mix(hash_bytes(purpose), seed), chain);
  for (std::size_t i = 0; i < state_.size(); ++i) state_[i] = hash_mix(key, i);
}

// Boost's ziggurats, because the standard library's distributions differ between implementations.
double Rng::normal() { return boost::random::normal_distribution<double>()(*this); }
double Rng::exponential() { return boost::random::exponential_distribution<double>()(*this); }

}  // namespace bmi
