#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/source.hpp"
#include "dist/distribution.hpp"
#include "graph/expr.hpp"

namespace bmi::model {

using graph::Expr;

/// One `~` or `factor` statement, with all the passes of any loops around it as one batch.
struct Site {
  enum class Role { latent, observed, factor };
  Role role = Role::latent;
  std::string name;  ///< The variable on the left, or the left side as it was written.
  Span where;
  Shape batch;

  /// Has the axes of the batch and then those of an outcome. For a latent site it is an input, whose range
  /// is that of its support. For an observed one it does not vary, unless a multivariate outcome is partly
  /// missing. A factor has none.
  Expr value;

  /// A loop's arguments may depend on later sites, or on the site's own value, though no element depends on
  /// itself. A factor has none.
  dist::Distribution distribution;

  /// For each member of the batch, unsummed, with all its constants. Missing outcomes are left out.
  Expr log_density;

  /// A latent site that stands for missing cells of the data, and not for a parameter.
  bool is_missing_data = false;

  /// A discrete latent site that is an index, and can take values that name no element.
  bool overreaches_index = false;
};

/// The names of the elements along one axis.
struct AxisLabels {
  std::size_t size = 0;
  std::shared_ptr<const std::vector<std::string>> labels;  ///< Null for 1, 2, 3, …

  std::string operator[](std::size_t position) const;
};

/// A parameter, an inferred missing value or a report, as the results name it.
struct Variable {
  std::string name;
  Span where;
  bool is_report = false;
  std::vector<AxisLabels> axes;

  /// In terms of the latent sites' values. A parameter is one of them, or is assembled from several and
  /// from any elements that were given by `=`.
  Expr value;

  std::vector<std::string> index(std::size_t element) const;  ///< {"Ann", "1"}
  std::string element_name(std::size_t element) const;        ///< "u[Ann,1]"
};

/// A model with its data bound: an immutable list of sites. Spans point into the syntax tree's source.
struct Model {
  std::shared_ptr<graph::Graph> graph;
  std::vector<Site> sites;          ///< In the order of their statements.
  std::vector<Variable> variables;  ///< Parameters, then reports.
  std::vector<std::string> notes;   ///< Sentences for the reader: missing values, replaced data.

  /// The values of the latent sites, in order.
  std::vector<Expr> unknowns() const;

  bool has_likelihood() const;
};

}  // namespace bmi::model
