#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bmi {

namespace data {
class Catalogue;
class Column;
}  // namespace data

/// How to read a data file.
struct ReadOptions {
  std::string encoding = "UTF-8";                           ///< Any name that iconv knows.
  std::vector<std::string> missing = {"NA", "NaN", "N/A"};  ///< Unquoted words that mean a missing value.
  int threads = 0;  ///< The most that may convert a large table to numbers; 0 is every core.
};

/// A model or data file behind a result.
struct Input {
  std::string name;
  std::string hash;
};

/// Labels as codes, the way that R's factors and pandas's categoricals hold them.
struct Categorical {
  std::vector<std::string> levels;
  std::vector<std::int32_t> codes;  ///< Each cell's place in `levels`, from 0; -1 is missing.

  /// The levels keep their order; otherwise they are sorted, as a file's are. Either way, a model sees only
  /// those that some cell has.
  bool is_ordered = false;
};

/// A table in memory, which a model reads just as it does a CSV file: its columns share their rows, headers
/// match in any letter case and by pattern, and `split_by` keeps its rows whole. NaN and the empty label are
/// missing. A column of another length than the first throws `Error`.
class DataFrame {
 public:
  /// Messages call it `name`, and give a row's number, from 1, in place of a line.
  explicit DataFrame(std::string name = "the data frame");

  DataFrame& add(std::string header, std::vector<double> values);
  DataFrame& add(std::string header, const std::vector<std::string>& labels);
  DataFrame& add(std::string header, Categorical labels);

  /// The values stay in the caller's memory, on the terms of `Data::set`.
  DataFrame& add(std::string header, std::span<const double> values, std::shared_ptr<const void> owner);

 private:
  friend class Data;

  DataFrame& add(std::shared_ptr<const data::Column> column);

  std::string name_;
  std::vector<std::shared_ptr<const data::Column>> columns_;
};

/// Named values: the contents of data files, and values given directly, which win over the files'.
/// Copies are cheap and independent. Bad input throws `Error` and leaves the object as it was.
class Data {
 public:
  Data();

  /// Adds the bytes of a CSV, TSV or JSON file, which messages call `name`.
  Data& read(std::string bytes, std::string name, const ReadOptions& options = {});

  /// Adds a table, as `read` does a file.
  Data& add(const DataFrame& frame);

  /// Gives or replaces one value. NaN is missing. An array with a `shape` is in row-major order.
  Data& set(std::string name, double value);
  Data& set(std::string name, std::vector<double> values);
  Data& set(std::string name, std::vector<double> values, std::vector<std::size_t> shape);
  Data& set(std::string name, const std::vector<std::string>& labels);
  Data& set(std::string name, Categorical labels);

  /// Gives or replaces an array that stays in the caller's memory, which must not change while `owner` is
  /// held. `owner` is released with the last `Data`, `Density` or `Calibrator` that has the array, and may be
  /// null if the memory outlives those. A result, such as a `Fit`, never points into it.
  Data& set(std::string name, std::span<const double> values, std::vector<std::size_t> shape,
            std::shared_ptr<const void> owner);

  /// Gives or replaces values written as text: `n=4`, `arm=placebo`, `mu=1,y=[1.2,0.7]`. As a guard against
  /// typing slips, a model that does not read one of them is refused.
  /// A name may hold brackets, as in `theta[A]=1`; they are part of the name.
  Data& assign(std::string_view assignments);

  /// For the library's own use.
  explicit Data(data::Catalogue catalogue);
  const data::Catalogue& catalogue() const { return *catalogue_; }

 private:
  std::shared_ptr<const data::Catalogue> catalogue_;
};

}  // namespace bmi
