data {
  int N;
  int J;
  array[N] int clinic;
  matrix[N, 3] X;
  vector[N] log_years;
  array[N] int visits;
}
parameters {
  real mu;
  real<lower=0> tau;
  real<lower=0> phi;
  vector[J] a;  // centred, since each clinic has many rows
  vector[3] b;
}
model {
  mu ~ normal(0, 2);
  tau ~ std_normal();
  phi ~ gamma(2, 0.5);
  a ~ normal(mu, tau);
  b ~ std_normal();
  visits ~ neg_binomial_2_log_glm(X, a[clinic] + log_years, b, phi);
}
