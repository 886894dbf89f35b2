#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.hpp"
#include "bmi/data.hpp"
#include "data/column.hpp"
#include "data/file.hpp"

namespace bmi::data {

/// One name of a `data` statement.
struct Request {
  enum class Kind {
    column,    ///< `y` or `y = column("…")`: one header.
    columns,   ///< `X = columns(…)`: headers and patterns.
    optional,  ///< `k = 3`: a column of exactly this name, if there is one.
  };
  Kind kind = Kind::column;
  std::string name;  ///< In the model. A value given directly under this name wins over any file.
  std::vector<std::string> headers;
  bool is_outcome = false;  ///< The model observes it, so patterns skip its column.
  Span where;
};

/// The columns that each request of one statement binds; none for an `optional` that nothing replaces.
using Binding = std::vector<std::vector<ColumnPtr>>;

/// All the data of one fit.
class Catalogue {
 public:
  /// Binds all the `data` statements of a model together, since one name may take a header from another.
  /// Throws, at the request, if a header is absent or ambiguous.
  std::vector<Binding> bind(std::span<const std::vector<Request>> statements) const;

  /// Every column of every file, and every value given directly, without converting any.
  std::vector<ColumnPtr> columns() const;

  /// The value given directly under exactly this name, else the first such column, else null.
  ColumnPtr find(std::string_view name) const;

  /// Each file, and the values given directly, with a hash.
  std::vector<Input> inputs() const;

  /// The names of the values that were typed as text, each of which a model is expected to read.
  const std::vector<std::string>& assigned() const { return assigned_; }
  void mark_assigned(std::string name) { assigned_.push_back(std::move(name)); }
  void unmark_assigned(const std::string& name) { std::erase(assigned_, name); }

  void add(File file);

  /// Gives or replaces the value of the column's header.
  void give(ColumnPtr column);
  void give(const std::string& name, ColumnPtr column) { given_[name] = std::move(column); }

  /// Gives the column that is to be seen in place of another, such as some of its rows.
  using View = std::function<ColumnPtr(const ColumnPtr&)>;

  /// Shows every column through `view`, after any earlier ones. It is called only for those that are wanted.
  void look_through(View view) { views_.push_back(std::move(view)); }

 private:
  ColumnPtr seen(ColumnPtr column) const;

  std::vector<View> views_;
  std::vector<std::shared_ptr<const File>> files_;
  std::map<std::string, ColumnPtr, std::less<>> given_;
  std::vector<std::string> assigned_;
};

}  // namespace bmi::data
