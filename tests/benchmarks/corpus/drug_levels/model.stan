data {
  int N;
  int J;
  array[N] int subject;
  vector[N] time;
  vector[N] log_level;  // the log of concentration over dose
}
parameters {
  real mu_excess;
  real mu_clearing;
  real mu_volume;
  vector<lower=0>[3] tau;
  real<lower=0> sigma;
  vector[J] log_excess;  // centred, since each subject has many readings
  vector[J] log_clearing;
  vector[J] log_volume;
}
transformed parameters {
  vector[J] excess = exp(log_excess);
  vector[J] clearing = exp(log_clearing);
}
model {
  vector[J] log_height = log1p(clearing ./ excess) - log_volume;
  mu_excess ~ normal(0.5, 1);
  mu_clearing ~ normal(-2, 1);
  mu_volume ~ normal(3, 1);
  tau ~ normal(0, 0.5);
  sigma ~ normal(0, 0.5);
  log_excess ~ normal(mu_excess, tau[1]);
  log_clearing ~ normal(mu_clearing, tau[2]);
  log_volume ~ normal(mu_volume, tau[3]);
  log_level ~ normal(log_height[subject] - time .* clearing[subject] + log1m_exp(-time .* excess[subject]), sigma);
}
