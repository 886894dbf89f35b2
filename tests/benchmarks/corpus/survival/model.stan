data {
  int N;
  matrix[N, 3] X;
  vector[N] log_time;
  vector[N] died;
}
transformed data {
  real deaths = sum(died);
}
parameters {
  real<lower=0> shape;
  real intercept;
  vector[3] b;
}
model {
  vector[N] log_cumulative_hazard = shape * (log_time - intercept - X * b);
  shape ~ gamma(2, 1);
  intercept ~ normal(0, 5);
  b ~ std_normal();
  target += deaths * log(shape) + dot_product(died, log_cumulative_hazard) - sum(exp(log_cumulative_hazard));
}
