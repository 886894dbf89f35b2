#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/error.hpp"
#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"

// One model, fitted separately to each of many data sets.

namespace bmi {

/// The fit of one data set, or why it has none.
using FitOrError = std::variant<Fit, Error>;

/// Sees each fit as it is finished, with its place in the list, and may change it: to save memory, drop its
/// draws. Calls may overlap, and come from any thread. An `Error` from it becomes that data set's result.
using FitVisitor = std::function<void(std::size_t index, Fit& fit)>;

/// What `infer` gives or throws for each data set with these same options, in order. The fits share
/// `Options::threads`; the limits of time and memory are for each. Progress counts the data sets, in the
/// stage "fitting". After a request to stop, those that have not begun get an `Error` that says so. Throws if
/// an option is bad. The fits share the seed too, so their draws are correlated: see `infer_groups`.
std::vector<FitOrError> infer_many(const Model& model, std::span<const Data> data_sets,
                                   const Options& options = {}, const FitVisitor& visit = {});

/// Which group is which.
struct GroupLabels {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>>
      labels;  ///< Of each group, in each column; empty where it is missing.
};

/// "store = Leeds, year = 2024"
std::string name_of(const GroupLabels& groups, std::size_t group);

/// Data sets, in the order of their labels, with a missing label last.
struct GroupedData : GroupLabels {
  std::vector<Data> data_sets;
};

/// One data set for each combination of labels in `columns` that some row has. Every table that has those
/// columns is split, and messages still point at the lines of its file. If the columns are plain arrays,
/// those beside them with as many rows are split. All other values are in every group.
GroupedData split_by(const Data& data, const std::vector<std::string>& columns);

/// As `infer_many`, but each group has its own `Fit::seed`, made from `Options::seed` and its labels. So the
/// draws of different groups are independent, and may be added up or compared.
std::vector<FitOrError> infer_groups(const Model& model, const GroupedData& groups,
                                     const Options& options = {}, const FitVisitor& visit = {});

// The results of all the groups together, with the labels first. There is one result for each group.

std::string to_table(const GroupLabels& groups, std::span<const FitOrError> results,
                     const TableOptions& options = {});
std::string to_json(const GroupLabels& groups, std::span<const FitOrError> results, int threads = 0);

/// A quantity that a group does not have is `NA` there.
void write_csv(const GroupLabels& groups, std::span<const FitOrError> results, const Sink& sink,
               int threads = 0);

/// Gives the draws of a group, the same each time that it is asked. They are empty if it has no fit.
using DrawsOfGroup = std::function<Draws(std::size_t group)>;

/// The same for draws that are kept elsewhere. It holds a few megabytes of them at a time, or one group's.
void write_csv(const GroupLabels& groups, const DrawsOfGroup& draws_of, const Sink& sink, int threads = 0);

}  // namespace bmi
