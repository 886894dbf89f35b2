data {
  int N;
  array[N] real x;
  array[N] int count;
}
parameters {
  real mu;
  real<lower=0> rho;
  real<lower=0> alpha;
  vector[N] f;  // centred, since the counts are large
}
model {
  mu ~ normal(0, 3);
  rho ~ inv_gamma(5, 10);
  alpha ~ std_normal();
  f ~ multi_normal_cholesky(rep_vector(mu, N), cholesky_decompose(gp_exponential_cov(x, alpha, rho)));
  count ~ poisson_log(f);
}
