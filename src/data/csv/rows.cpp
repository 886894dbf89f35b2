#include "data/csv/rows.hpp"

#include "base/allowance.hpp"
#include "data/csv/delimiters.hpp"

namespace bmi::data {

Record Rows::record(std::size_t row) const {
  Record fields;
  text_.read(starts_[row], fields);
  return fields;
}

void Rows::split(std::size_t first, std::size_t last, Block& block) const {
  const Interruptible interruptible;
  stop_if_asked();
  block.text_ = text_.text().data();
  block.first_ = first;
  block.size_ = last - first;

  // A comment, a blank line or a separator in quotes would each add to the count.
  const Offset next = last < size() ? starts_[last] : end_;
  block.row_step_ = width_;
  block.starts_.assign(1, starts_[first]);
  append_field_starts(text_.text(), text_.separator(), starts_[first], next - 1, block.starts_);
  block.starts_.push_back(next);
  if (block.starts_.size() == block.size_ * width_ + 1) return;

  block.row_step_ = width_ + 1;
  block.starts_.clear();
  Record fields;
  for (std::size_t row = first; row < last; ++row) {
    text_.read(starts_[row], fields);
    block.starts_.insert(block.starts_.end(), fields.starts.begin(), fields.starts.end());
  }
}

}  // namespace bmi::data
