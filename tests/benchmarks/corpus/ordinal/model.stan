data {
  int N;
  matrix[N, 4] X;
  array[N] int rating;
}
parameters {
  vector[4] b;
  ordered[4] cut;
}
model {
  b ~ normal(0, 2);
  cut ~ normal(0, 3);
  rating ~ ordered_logistic_glm(X, b, cut);
}
