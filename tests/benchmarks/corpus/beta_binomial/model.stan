// The rates are integrated out, and then drawn from their conditional distributions.
data {
  int N;
  array[N] int operations;
  array[N] int complications;
}
transformed data {
  vector[N] bad = to_vector(complications);
  vector[N] good = to_vector(operations) - bad;
}
parameters {
  real<lower=0, upper=1> mu;
  real<lower=0> kappa;
}
model {
  mu ~ beta(1, 4);
  kappa ~ gamma(2, 0.05);
  complications ~ beta_binomial(operations, mu * kappa, (1 - mu) * kappa);
}
generated quantities {
  array[N] real rate = beta_rng(mu * kappa + bad, (1 - mu) * kappa + good);
}
