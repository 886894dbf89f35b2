#include "model/lowering/spellings.hpp"

#include <algorithm>
#include <span>

#include "base/format.hpp"

namespace bmi::model {
namespace {

struct Spelling {
  std::string_view theirs;
  std::string_view ours;
};

constexpr Spelling functions[] = {
    {"dnorm", "normal(mean, sd), or normal(mean, precision = …) for BUGS's"},
    {"dlnorm", "lognormal(meanlog, sdlog); BUGS's precision is 1 / sdlog^2"},
    {"dunif", "uniform(lower, upper)"},
    {"dbeta", "beta(a, b)"},
    {"dgamma", "gamma(shape, rate)"},
    {"dexp", "exponential(rate)"},
    {"dt", "student_t(df, location, scale); BUGS's precision is 1 / scale^2"},
    {"dbern", "bernoulli(p)"},
    {"dbin", "binomial(n, p)"},
    {"dbinom", "binomial(n, p)"},
    {"dpois", "poisson(rate)"},
    {"dcat", "categorical(p)"},
    {"dmnorm", "mv_normal(mean, precision = …)"},
    {"gaussian", "normal(mean, sd)"},
    {"std_normal", "normal(0, 1)"},
    {"multi_normal", "mv_normal(mean, cov)"},
    {"double_exponential", "laplace(location, scale)"},
    {"lkj_corr", "lkj(size, eta)"},
    {"neg_binomial_2", "neg_binomial(mean = …, dispersion = …)"},
    {"bernoulli_logit", "bernoulli(inv_logit(eta))"},
    {"binomial_logit", "binomial(n, inv_logit(eta))"},
    {"categorical_logit", "categorical(softmax(eta))"},
    {"poisson_log", "poisson(exp(eta))"},
    {"ilogit", "inv_logit(x)"},
    {"expit", "inv_logit(x)"},
    {"sigmoid", "inv_logit(x)"},
    {"plogis", "inv_logit(x)"},
    {"Phi", "inv_probit(x)"},
    {"ifelse", "if(condition, a, b)"},
    {"pow", "a^b"},
    {"square", "x^2"},
    {"ln", "log(x)"},
    {"var", "sd(x)^2"},
    {"inverse", "solve(A, identity(n)), or solve(A, b) for the inverse times b"},
    {"len", "length(x)"},
    {"c", "[a, b, …]"},
    {"dweib", "weibull(shape, scale); BUGS's dweib(v, lambda) has the scale lambda^(-1 / v)"},
    {"dweibull", "weibull(shape, scale)"},
    {"dcauchy", "cauchy(location, scale)"},
    {"dlogis", "logistic(location, scale); BUGS's second argument is 1 / scale"},
    {"ddexp", "laplace(location, scale); BUGS's second argument is 1 / scale"},
    {"dchisq", "chi_square(df)"},
    {"dchisqr", "chi_square(df)"},
    {"dnegbin", "neg_binomial(mean = r * (1 - p) / p, dispersion = r)"},
    {"dnbinom", "neg_binomial(mean = …, dispersion = …)"},
    {"dmulti", "multinomial(p)"},
    {"ddirch", "dirichlet(alpha)"},
    {"ddirich", "dirichlet(alpha)"},
    {"dwish", "wishart(df, scale); BUGS's matrix is the inverse of the scale"},
    {"dflat", "flat()"},
    {"dinterval", "censored(distribution, lower = …, upper = …)"},
    {"rnorm", "x ~ normal(mean, sd)"},
    {"pnorm", "cdf(normal(mean, sd), x)"},
    {"qnorm", "quantile(normal(mean, sd), p)"},
    {"qlogis", "logit(p)"},
    {"multi_normal_prec", "mv_normal(mean, precision = …)"},
    {"multi_normal_cholesky", "mv_normal(mean, cholesky = L)"},
    {"multi_student_t", "mv_student_t(df, location, scale)"},
    {"lkj_corr_cholesky", "R ~ lkj(size, eta), and cholesky(R) for its factor"},
    {"neg_binomial_2_log", "neg_binomial(mean = exp(eta), dispersion = …)"},
    {"bernoulli_logit_glm", "bernoulli(inv_logit(a + X @ b))"},
    {"poisson_log_glm", "poisson(exp(a + X @ b))"},
    {"normal_id_glm", "normal(a + X @ b, sd)"},
    {"TruncatedNormal", "truncated(normal(mean, sd), lower = …, upper = …)"},
    {"NegativeBinomial", "neg_binomial(mean = …, dispersion = …)"},
    {"InverseGamma", "inv_gamma(shape, scale)"},
    {"Deterministic", "report name = value"},
    {"Potential", "factor value"},
    {"invlogit", "inv_logit(x)"},
    {"phi", "inv_probit(x)"},
    {"inv_Phi", "probit(p)"},
    {"cloglog", "log(-log1p(-p))"},
    {"icloglog", "-expm1(-exp(x))"},
    {"inv_cloglog", "-expm1(-exp(x))"},
    {"step", "x >= 0"},
    {"equals", "a == b"},
    {"where", "if(condition, a, b)"},
    {"switch", "if(condition, a, b)"},
    {"inv", "1 / x"},
    {"fabs", "abs(x)"},
    {"fmin", "min(a, b)"},
    {"fmax", "max(a, b)"},
    {"pmin", "min(a, b)"},
    {"pmax", "max(a, b)"},
    {"log1m", "log1p(-x)"},
    {"log1p_exp", "softplus(x)"},
    {"log_mix", "y ~ mixture([p, 1 - p], first, second)"},
    {"loggam", "lgamma(x)"},
    {"logfact", "lgamma(x + 1)"},
    {"inprod", "sum(a * b)"},
    {"dot", "a @ b"},
    {"dot_product", "sum(a * b)"},
    {"dot_self", "sum(x^2)"},
    {"t", "transpose(X)"},
    {"chol", "transpose(cholesky(A)), for R's upper factor"},
    {"cholesky_decompose", "cholesky(A)"},
    {"diag_matrix", "diag(v)"},
    {"diag_pre_multiply", "diag(v) @ A"},
    {"quad_form_diag", "diag(v) @ A @ diag(v)"},
    {"cumulative_sum", "cumsum(x)"},
    {"append_row", "concat(a, b)"},
    {"scale", "standardize(x)"},
    {"rep", "value * ones(n)"},
    {"rep_vector", "value * ones(n)"},
    {"rep_array", "value * ones(n)"},
    {"seq", "a..b"},
    {"range", "1..n, which includes both ends"},
    {"size", "length(x)"},
    {"num_elements", "length(x)"},
    {"nrow", "length(X)"},
    {"argmax", "x == max(x), whose mean is the probability that each element is the greatest"},
    {"argmin", "x == min(x), whose mean is the probability that each element is the least"},
    {"is_nan", "is_missing(x)"},
    {"isnan", "is_missing(x)"},
    {"isna", "is_missing(x)"},
    {"loglogistic", "log_logistic(shape, scale)"},
    {"pi", "pi, with no brackets"},
};

/// Stan's endings for the functions of a distribution.
constexpr Spelling endings[] = {
    {"_lpdf", "log_density(distribution, y), as in log_density(normal(mu, sd), y)"},
    {"_lpmf", "log_density(distribution, y), as in log_density(poisson(rate), y)"},
    {"_cdf", "cdf(distribution, y), as in cdf(normal(mu, sd), y)"},
    {"_lcdf", "log(cdf(distribution, y)), or y ~ censored(distribution, lower = …)"},
    {"_lccdf", "log(1 - cdf(distribution, y)), or y ~ censored(distribution, upper = …)"},
    {"_rng", "draw(distribution), as in report y_new = draw(normal(mu, sd))"},
};

constexpr Spelling constants[] = {
    {"TRUE", "true"},   {"True", "true"},
    {"FALSE", "false"}, {"False", "false"},
    {"Inf", "inf"},     {"NA", "the data in a CSV or JSON file, where values can be missing"},
};

std::string advice(std::span<const Spelling> table, std::string_view theirs) {
  const auto found = std::ranges::find(table, theirs, &Spelling::theirs);
  return found == table.end() ? "" : format("write {}", found->ours);
}

}  // namespace

std::string spelling_of_function(std::string_view name) {
  const std::string whole = advice(functions, name);
  return whole.empty() ? advice(endings, name.substr(std::min(name.rfind('_'), name.size()))) : whole;
}

std::string spelling_of_constant(std::string_view name) { return advice(constants, name); }

}  // namespace bmi::model
