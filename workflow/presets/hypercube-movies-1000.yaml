# The hypercube paper's study of 1,000 movie users (its Table 9).
# It downloads MovieLens 25M, whose Tag Genome gives the attributes.

seed: 0

datasets:
  ml-25m:
    format: movielens
    source: ml-25m

studies:
  hypercube-movies-1000:
    protocol: content
    dataset: ml-25m
    users: 1000
    items_per_user: 50
    folds: 10
    sizes: 1..20
    methods: [algo2, algo1, rf, svr, constant, mean, shrunk]
    # The paper's own way of solving, with 2 seconds a solve:
    # solver: scip
