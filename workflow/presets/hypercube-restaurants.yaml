# The hypercube paper's restaurant study (its Tables 1 to 5).
# Accept Yelp's terms, download its Open Dataset, and put Yelp-JSON.zip in this folder.

seed: 0

datasets:
  yelp:
    format: yelp

studies:
  hypercube-restaurants:
    protocol: content
    dataset: yelp
    users: 10
    items_per_user: 500
    folds: 10
    sizes: 1..450
    methods: [algo1, algo2, nb, rf, svr, dt, nn, constant, mean, shrunk]
    # The paper's own way of solving:
    # solver: scip
    # time_limit: 1
