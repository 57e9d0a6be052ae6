# The hypercube paper's movie study (its Tables 6 to 8).
# It downloads MovieLens 25M, whose Tag Genome gives the attributes.

seed: 0

datasets:
  ml-25m:
    format: movielens
    source: ml-25m

studies:
  hypercube-movies:
    protocol: content
    dataset: ml-25m
    users: 10
    items_per_user: 50
    folds: 10
    sizes: 1..45
    methods: [algo2, algo1, nb, rf, svr, dt, nn, constant, mean, shrunk]
    # The paper's own way of solving, with 2 seconds a solve:
    # solver: scip
