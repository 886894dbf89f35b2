bmi_layer(graph
  SOURCES
    affine.cpp apply.cpp build.cpp concat.cpp differentiate.cpp elimination.cpp expr.cpp identities.cpp matrices.cpp moves.cpp
    partials.cpp ranges.cpp reductions.cpp resolve.cpp restrict.cpp rotations.cpp scan.cpp
    rewrite.cpp search.cpp
    sparse.cpp stabilise.cpp structure.cpp tangent.cpp traverse.cpp
  USES base math)
