#pragma once

#include <functional>

#include "capi/boundary.hpp"

namespace bmi::capi {

/// A view of some strings, or of the names of some things.
class List {
 public:
  template <typename Item>
  List(std::string_view called, std::span<const Item> items)
      : name(called), size_(items.size()), item_([items](std::size_t index) {
          if constexpr (std::is_same_v<Item, std::string>) {
            return items[index].c_str();
          } else {
            return items[index].name.c_str();
          }
        }) {}

  std::size_t size() const { return size_; }
  const char* at(std::size_t index) const { return item_(require_index(index, size_, name)); }

  std::string_view name;

 private:
  std::size_t size_;
  std::function<const char*(std::size_t)> item_;
};

}  // namespace bmi::capi
