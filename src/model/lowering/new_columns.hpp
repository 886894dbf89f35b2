#pragma once

#include <vector>

#include "model/lowering/context.hpp"

namespace bmi::model {

/// The columns that a model reads to predict new rows. The new data replace the tables that they have columns
/// of, and whatever else is on those rows is absent. Other tables and single values stay as they were fitted.
class NewColumns {
 public:
  /// `fitted` is what the statements bound in the fit. Throws if `fresh` has nothing to do with the model.
  NewColumns(Requests statements, const std::vector<data::Binding>& fitted, const data::Catalogue& fresh);

  std::vector<data::Binding> bindings() const;

  bool is_new(const data::ColumnPtr& column) const;
  bool replaces(const void* fitted_table) const;

  /// Whether a fitted outcome of the one length has given way to a new one of the other.
  bool changes_length(std::size_t from, std::size_t to) const;

  /// These columns with one row more than `rows`. A single value may count the rows or only equal their
  /// number, so after the first version comes one for each such value, in which it grows too.
  std::vector<NewColumns> lengthened(std::size_t rows) const;

 private:
  /// One column of one name.
  struct Slot {
    std::size_t statement = 0;
    std::size_t item = 0;
    std::string name;
    bool is_outcome = false;
    data::ColumnPtr fitted;  ///< Null for inline data.
    data::ColumnPtr fresh;   ///< Null if it stays as it was.
  };

  void keep_lookup_tables();
  void fill_absent(const data::Catalogue& fresh);

  std::vector<data::Binding> empty_;
  std::vector<Slot> slots_;
};

}  // namespace bmi::model
