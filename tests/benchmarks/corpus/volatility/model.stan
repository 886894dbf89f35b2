data {
  int N;
  vector[N] y;
}
transformed data {
  vector[N] y_squared = square(y);
}
parameters {
  real mu;
  real<lower=0, upper=1> phi;
  real<lower=0> sigma;
  vector[N] z;
}
transformed parameters {
  vector[N] h = sigma * z;
  h[1] /= sqrt(1 - square(phi));
  for (t in 2:N) {
    h[t] += phi * h[t - 1];
  }
  h += mu;
}
model {
  mu ~ normal(0, 2);
  phi ~ beta(20, 2);
  sigma ~ normal(0, 0.5);
  z ~ std_normal();
  target += -0.5 * (sum(h) + dot_product(y_squared, exp(-h)));
}
