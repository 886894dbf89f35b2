// The Kalman filter integrates the levels out, and a backward pass draws them.
data {
  int N;
  vector[N] y;
}
parameters {
  real<lower=0> sigma_level;
  real<lower=0> sigma;
}
model {
  real step_var = square(sigma_level);
  real noise_var = square(sigma);
  vector[N] forecast;
  vector[N] forecast_var;
  real m = 0;
  real v = 100;
  for (t in 1:N) {
    forecast[t] = m;
    forecast_var[t] = v + noise_var;
    real gain = v / forecast_var[t];
    m += gain * (y[t] - m);
    v = gain * noise_var + step_var;
  }
  sigma_level ~ std_normal();
  sigma ~ normal(0, 2);
  y ~ normal(forecast, sqrt(forecast_var));
}
generated quantities {
  vector[N] level;
  {
    real step_var = square(sigma_level);
    real noise_var = square(sigma);
    vector[N] filtered;
    vector[N] filtered_var;
    real m = 0;
    real v = 100;
    for (t in 1:N) {
      real gain = v / (v + noise_var);
      m += gain * (y[t] - m);
      filtered[t] = m;
      filtered_var[t] = gain * noise_var;
      v = filtered_var[t] + step_var;
    }
    level[N] = normal_rng(filtered[N], sqrt(filtered_var[N]));
    for (back in 1:(N - 1)) {
      int t = N - back;
      real gain = filtered_var[t] / (filtered_var[t] + step_var);
      level[t] = normal_rng(filtered[t] + gain * (level[t + 1] - filtered[t]), sqrt(gain * step_var));
    }
  }
}
