data {
  int N;
  matrix[N, 1] deprivation;
  vector[N] log_expected;
  array[N] int cases;
}
parameters {
  real intercept;
  vector[1] slope;
  real<lower=0> tau;
  vector[N] log_risk;  // centred, since most areas have many cases
}
model {
  intercept ~ std_normal();
  slope ~ std_normal();
  tau ~ std_normal();
  log_risk ~ normal_id_glm(deprivation, intercept, slope, tau);
  cases ~ poisson_log(log_expected + log_risk);
}
