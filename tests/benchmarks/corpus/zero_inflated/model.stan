// The rows are split into zeros and the rest, so that both parts are vectorised.
data {
  int N_zero;
  int N_some;
  matrix[N_zero, 3] X_zero;
  matrix[N_some, 3] X_some;
  array[N_some] int some;
}
parameters {
  real a_idle;
  real a_rate;
  vector[3] b_idle;
  vector[3] b_rate;
}
model {
  vector[N_zero] idle = a_idle + X_zero * b_idle;
  a_idle ~ normal(0, 2);
  a_rate ~ normal(0, 2);
  b_idle ~ std_normal();
  b_rate ~ std_normal();
  target += sum(log_sum_exp(idle, -exp(a_rate + X_zero * b_rate))) - sum(log1p_exp(idle));
  0 ~ bernoulli_logit_glm(X_some, a_idle, b_idle);
  some ~ poisson_log_glm(X_some, a_rate, b_rate);
}
