data {
  int N;
  matrix[N, 5] X;
  vector[N] y;
}
parameters {
  real intercept;
  vector[5] b;
  real<lower=0> sigma;
  real<lower=0> nu;
}
model {
  intercept ~ normal(0, 10);
  b ~ normal(0, 5);
  sigma ~ normal(0, 5);
  nu ~ gamma(2, 0.1);
  y ~ student_t(nu, intercept + X * b, sigma);
}
