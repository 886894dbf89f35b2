#pragma once

#include <cstddef>
#include <string_view>

namespace bmi {

/// A size such as "500MB", "2G", "1.5GiB" or "4096", in bytes, for `Options::max_memory`. Other text throws a
/// usage `Error`.
std::size_t max_memory_named(std::string_view size);

}  // namespace bmi
