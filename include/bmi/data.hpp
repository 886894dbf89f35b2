#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bmi {

namespace data {
class Catalogue;
}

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

/// Named values: the contents of data files, and values given directly, which win over the files'.
/// Copies are cheap and independent. Bad input throws `Error` and leaves the object as it was.
class Data {
 public:
  Data();

  /// Adds the bytes of a CSV, TSV or JSON file, which messages call `name`.
  Data& read(std::string bytes, std::string name, const ReadOptions& options = {});

  /// Gives or replaces one value. NaN is missing. An array with a `shape` is in row-major order.
  Data& set(std::string name, double value);
  Data& set(std::string name, std::vector<double> values);
  Data& set(std::string name, std::vector<double> values, std::vector<std::size_t> shape);
  Data& set(std::string name, const std::vector<std::string>& labels);

  /// Gives or replaces an array that stays in the caller's memory, which must not change while `owner` is
  /// held. `owner` is released with the last `Data` that has the array, and may be null if the memory
  /// outlives those.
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
