#include "bmi/calibrate.hpp"

#include <algorithm>
#include <cmath>
#include <exception>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "base/parallel.hpp"
#include "model/lower.hpp"
#include "plan/calibration/truth.hpp"
#include "plan/calibration/verdict.hpp"
#include "plan/options.hpp"
#include "stats/ranks.hpp"

namespace bmi {
namespace {

using Gaps = plan::Synthesiser::Gaps;

constexpr int most_replicates = 1'000'000;

/// More draws than this hardly sharpen a rank.
constexpr double most_ranked_draws = 250;

/// How many data sets are tried beforehand, and how many extreme ones rounding may spoil.
constexpr std::uint64_t rehearsals = 20;
constexpr int most_spoilt = 2;

void validate(const Options& options, const CalibrateOptions& calibration) {
  plan::validate(options);
  if (calibration.replicates < 2 || calibration.replicates > most_replicates)
    fail_usage(format("replicates must be from 2 to {}, but is {}", most_replicates, calibration.replicates));
  if (!(calibration.level > 0 && calibration.level < 1))
    fail_usage(format("level must be between 0 and 1, but is {}", calibration.level));
  if (options.method == Method::map || options.method == Method::mle)
    fail_usage("a point estimate has no posterior to calibrate", "the method 'laplace' has one");
}

[[noreturn]] void fail_unfaithful(Span statement) {
  fail(statement,
       "this statement cannot be calibrated, because it changes with the outcomes in a way that simulation "
       "does not follow",
       "put fixed numbers in place of summaries of an outcome, such as mean(y) or standardize(y), and do not "
       "filter or branch on one");
}

/// Draws that are evenly spaced, and twice as far apart as the least effective sample size calls for.
std::vector<std::size_t> thinned(const Fit& fit) {
  const std::size_t total = fit.draws.chains * fit.draws.per_chain;
  double wanted = std::min(most_ranked_draws, static_cast<double>(total));
  for (const Quantity& quantity : fit.quantities)
    wanted = std::fmin(wanted, std::fmin(quantity.ess_bulk, quantity.ess_tail) / 2);
  std::vector<std::size_t> chosen(static_cast<std::size_t>(std::max(wanted, 1.0)));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = (i + 1) * total / chosen.size() - 1;
  return chosen;
}

}  // namespace

struct Calibrator::Study {
  Study(const Model& own_model, const Data& data, Options own_options, CalibrateOptions own_calibration)
      : model(own_model),
        options(std::move(own_options)),
        calibration(std::move(own_calibration)),
        synthesiser(model, data, calibration.simulation) {}

  model::Model lower(const Data& data) const { return model::lower(model.program(), data.catalogue()); }

  /// Every variable is stored, since the log likelihood needs them, and only the draws are wanted.
  Options fitting(std::uint64_t seed) const {
    Options own = options;
    own.seed = seed;
    own.threads = 1;
    own.draw_exact = true;
    own.keep.clear();
    own.on_progress = nullptr;
    return own;
  }

  static plan::Problem problem_of(const model::Model& lowered, const Options& own) {
    return {lowered, own, plan::kept_variables(lowered, own), plan::deadline_of(own), true};
  }

  Fit fit(const model::Model& lowered, const Data& data, std::uint64_t seed) const {
    const Options own = fitting(seed);
    if (calibration.fit) return calibration.fit(model, data, own);
    const plan::Problem problem = problem_of(lowered, own);
    const plan::Plan chosen = plan::choose(problem);
    Fit result{.method = chosen.method};
    chosen.run(result);
    return result;
  }

  /// Names the quantities, and gives a statement whose simulation is not faithful, if there is one.
  Span rehearse(std::uint64_t seed) {
    const plan::Synthetic synthetic = synthesiser.draw(seed);
    const Span disagreement =
        plan::find_disagreement(synthesiser, synthetic, lower(synthesiser.data_of(synthetic, Gaps::filled)));
    if (disagreement.source || !quantities.empty()) return disagreement;
    const model::Model lowered = lower(synthesiser.data_of(synthetic, Gaps::kept));
    const Options own = fitting(seed);
    if (!calibration.fit) plan::choose(problem_of(lowered, own));
    for (const model::Variable* variable : plan::kept_variables(lowered, options)) {
      if (!variable->value->varies) continue;
      for (std::size_t i = 0; i < variable->value->size; ++i) quantities.push_back(variable->element_name(i));
    }
    quantities.emplace_back(plan::log_likelihood_name);
    return {};
  }

  void require_valid() {
    int spoilt = 0;
    std::exception_ptr first_fault;
    for (std::uint64_t seed = 1; seed <= rehearsals; ++seed) {
      Deadline(options.stop).throw_if_cancelled();
      Span disagreement;
      try {
        disagreement = rehearse(seed);
      } catch (const Error& fault) {
        if (fault.kind() != Error::Kind::input) throw;
        if (!first_fault) first_fault = std::current_exception();
      }
      if (disagreement.source && ++spoilt > most_spoilt) fail_unfaithful(disagreement);
    }
    if (quantities.empty()) std::rethrow_exception(first_fault);
  }

  void rank(const plan::Synthetic& synthetic, const model::Model& lowered, const Fit& result,
            Replicate& replicate) const {
    const auto truth = plan::true_values(synthesiser, synthetic, lowered);
    const std::vector<std::size_t> chosen = thinned(result);
    std::unordered_map<std::string_view, std::vector<double>> draws;
    draws[plan::log_likelihood_name] = plan::log_likelihoods(lowered, result.draws, chosen);
    for (const Draws::Column& column : result.draws.columns) {
      for (std::vector<double>& own = draws[column.name]; const std::size_t i : chosen)
        own.push_back(column.values[i]);
    }
    Rng rng(replicate.seed, "ranks");
    for (const std::string& name : quantities) {
      const bool is_known = truth.contains(name) && draws.contains(name);
      replicate.ranks.push_back(is_known ? stats::randomised_rank(truth.at(name), draws[name], rng)
                                         : undefined);
    }
  }

  Model model;
  Options options;
  CalibrateOptions calibration;
  plan::Synthesiser synthesiser;
  std::vector<std::string> quantities;
};

Calibrator::Calibrator(const Model& model, const Data& data, const Options& options,
                       const CalibrateOptions& calibration) {
  validate(options, calibration);
  const Allowance allowance(options);
  auto study = std::make_shared<Study>(model, data, options, calibration);
  const auto is_uncertain = [](const model::Variable& variable) {
    return !variable.is_report && variable.value->varies;
  };
  if (std::ranges::none_of(study->synthesiser.model().variables, is_uncertain))
    fail(Location{.file = model.program().source->name}, "this model has no parameters to calibrate");
  study->require_valid();
  study_ = std::move(study);
}

const std::vector<std::string>& Calibrator::quantities() const { return study_->quantities; }

Replicate Calibrator::replicate(std::size_t number) const {
  constexpr int spare_bits = 24;  // So that the seed is short, and exact as a number in JSON.
  const Study& study = *study_;
  Replicate replicate{number, Rng(study.options.seed, "replicate", number)() >> spare_bits};
  const Deadline stop(study.options.stop);
  const Allowance allowance(study.fitting(replicate.seed));
  try {
    const plan::Synthetic synthetic = study.synthesiser.draw(replicate.seed);
    const Data data = study.synthesiser.data_of(synthetic, Gaps::kept);
    const model::Model lowered = study.lower(data);
    if (!study.synthesiser.has_gaps()) {
      const Span disagreement = plan::find_disagreement(study.synthesiser, synthetic, lowered);
      if (disagreement.source) fail_unfaithful(disagreement);
    }
    const Fit fit = study.fit(lowered, data, replicate.seed);
    stop.throw_if_cancelled();
    if (fit.draws.chains * fit.draws.per_chain == 0) fail_usage("the method to calibrate gave no draws");
    study.rank(synthetic, lowered, fit, replicate);
    replicate.method = fit.method;
    if (!fit.trusted) replicate.failure = fit.warnings.empty() ? "It is not trusted." : fit.warnings.front();
  } catch (const Error& fault) {
    stop.throw_if_cancelled();
    if (fault.kind() != Error::Kind::input) {
      Diagnostic diagnostic = fault.diagnostic();
      diagnostic.notes.push_back(
          {{}, format("this was in replicate {}, whose seed is {}", number, replicate.seed)});
      throw Error(fault.kind(), std::move(diagnostic));
    }
    replicate.failure = fault.what();
  }
  return replicate;
}

Calibration Calibrator::judge(std::span<const Replicate> replicates) const {
  Calibration result = plan::judge(study_->quantities, replicates, study_->calibration.level);
  result.seed = study_->options.seed;
  std::ranges::copy(study_->synthesiser.notes(), std::back_inserter(result.notes));
  return result;
}

Calibration calibrate(const Model& model, const Data& data, const Options& options,
                      const CalibrateOptions& calibration) {
  const Calibrator calibrator(model, data, options, calibration);
  std::vector<Replicate> replicates(static_cast<std::size_t>(calibration.replicates));
  const Deadline counted = plan::deadline_of(options).in_stage("calibrating", replicates.size());
  try {
    parallel_for(replicates.size(), options.threads, [&](std::size_t i) {
      if (counted.is_cancelled()) return;
      replicates[i] = calibrator.replicate(i + 1);
      counted.advance();
    });
  } catch (const Stopped&) {
    // Those that were finished are judged below.
  }
  std::erase_if(replicates, [](const Replicate& replicate) { return replicate.number == 0; });
  Calibration result = calibrator.judge(replicates);
  result.stopped = counted.is_cancelled();
  counted.distrust_if_cancelled(result.passed, result.warnings);
  return result;
}

}  // namespace bmi
