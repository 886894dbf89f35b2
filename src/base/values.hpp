#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace bmi {

/// Numbers that never change. They are its own, or lie in a host's memory, which `owner` keeps alive.
class SharedNumbers {
 public:
  explicit SharedNumbers(std::vector<double> own) : own_(std::move(own)), view_(own_) {}
  SharedNumbers(std::span<const double> borrowed, std::shared_ptr<const void> owner)
      : owner_(std::move(owner)), view_(borrowed) {}
  SharedNumbers(const SharedNumbers&) = delete;
  SharedNumbers& operator=(const SharedNumbers&) = delete;

  const double* data() const { return view_.data(); }
  const double* begin() const { return data(); }
  const double* end() const { return data() + size(); }
  std::size_t size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }
  const double& operator[](std::size_t i) const { return view_[i]; }
  const double& front() const { return view_.front(); }
  const double& back() const { return view_.back(); }

  std::vector<double> copy() const { return {begin(), end()}; }

 private:
  std::vector<double> own_;
  std::shared_ptr<const void> owner_;
  std::span<const double> view_;
};

/// The elements of an array, shared.
using Values = std::shared_ptr<const SharedNumbers>;

Values share(std::vector<double> numbers);
Values borrow(std::span<const double> numbers, std::shared_ptr<const void> owner);

}  // namespace bmi
