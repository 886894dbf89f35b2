#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/error.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"
#include "bmi/quantity.hpp"

namespace bmi {

/// What bmi makes of a model and its data, and how it would fit them.
struct Explanation {
  /// A name of the model, or a `factor` statement: one node of its graph.
  struct Variable {
    enum class Kind { data, parameter, definition, report, factor };
    std::string name;
    Kind kind = Kind::data;
    std::size_t line = 0;
    bool is_observed = false;          ///< It is on the left of a likelihood.
    std::vector<std::string> axes;     ///< "8 levels of school", "40 rows"; none for a single value.
    std::vector<std::string> parents;  ///< The variables that its statements mention.
    std::string source;                ///< Of data: the file, or empty if they are written in the model.
    std::size_t levels = 0;            ///< Of data that are text: how many distinct labels they have.
    std::size_t missing = 0;           ///< Of data: how many cells are.
  };

  /// A `~` statement, over all the passes of any loops around it.
  struct Statement {
    std::string variable;      ///< "theta"
    std::string left;          ///< As it was written: "theta[school]".
    std::string distribution;  ///< As it was written.
    std::size_t line = 0;
    std::size_t size = 0;  ///< How many values it describes.
  };

  struct Prior : Statement {
    std::string derived;  ///< The named distribution that `jeffreys` or `maxent` came to, if there is one.
    std::string range;    ///< Where the parameter lives, in words: "positive".
    double lower = undefined;  ///< The least that any element can be.
    double upper = undefined;
    bool is_proper = true;
    std::string treatment;  ///< "sampled", "summed out", "integrated out", "closed form", …
  };

  /// Why a method that would have been preferred does not apply.
  struct Refusal {
    std::string reason;
    Location where;
  };

  struct Rewrite {
    std::string name;  ///< As `Options::no_rewrite` takes it.
    std::vector<std::string> variables;
    std::string effect;
  };

  std::vector<Variable> variables;  ///< In the order of their first statements.
  std::vector<Prior> priors;        ///< Of the parameters, and of missing values that are inferred.
  std::vector<Statement> likelihoods;

  Method method = Method::automatic;  ///< The one that `infer` starts with; never `automatic`.
  std::string reason;                 ///< Why that one, as `Fit::reason` gives it.
  std::vector<Refusal> refusals;
  std::vector<Rewrite> rewrites;
  std::vector<std::string> outlook;  ///< Sentences on what the method will do.
  std::vector<std::string> notes;
};

/// Checks the model against the data and plans the fit exactly as `infer` would, but does not run it.
Explanation explain(const Model& model, const Data& data, const Options& options = {});

std::string to_table(const Explanation& explanation, const TableOptions& options = {});
std::string to_json(const Explanation& explanation);

/// The graph of the variables, in Graphviz's language.
std::string to_dot(const Explanation& explanation);

}  // namespace bmi
