bmi_layer(exact
  SOURCES
    algebra/bounds.cpp algebra/forms.cpp algebra/kernel.cpp algebra/matrix_terms.cpp algebra/multiples.cpp
    algebra/squares.cpp algebra/statistics.cpp algebra/terms.cpp algebra/trends.cpp algebra/unknowns.cpp
    blocks/block.cpp blocks/dirichlet.cpp blocks/gaussian.cpp blocks/least_squares.cpp blocks/ordering.cpp
    blocks/vector_fit.cpp blocks/wishart.cpp
    laws/beta.cpp laws/cdf.cpp laws/count.cpp laws/families.cpp laws/gamma.cpp laws/law.cpp laws/mixture.cpp laws/moments.cpp
    laws/normal.cpp laws/power_law.cpp laws/student_t.cpp laws/truncated.cpp laws/uniform.cpp
    binomial_size.cpp events.cpp factorise.cpp joint.cpp marginals.cpp mixture_prior.cpp monotone.cpp reasons.cpp solve.cpp
  USES base dist exec graph linear math model
  LIBRARIES Boost::headers Eigen3::Eigen)
