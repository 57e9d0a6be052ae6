# Which method serves a new user best? Three studies on real MovieLens ratings that need no download.
# docs/config.md describes every key. Paths are relative to this file.

seed: 0

datasets:
  demo:
    format: demo            # demo | table | events | movielens | netflix | yelp
    min_item_ratings: 5
  # Your own files. Name one of these in a study's `dataset` to use it.
  # mine:
  #   format: table
  #   ratings: ratings.csv  # user, item, rating, timestamp
  #   items: items.csv      # item, optional title, attribute columns
  #   scale: {min: 1, max: 5, step: 1}
  # shop:
  #   format: events        # clicks or purchases, without ratings
  #   events: orders/*.csv  # user, item, timestamp
  #   context: [country]    # columns that are known when a user arrives

# Your own methods, from an installed package or a Python file beside this one.
# methods:
#   my_ridge: {class: sklearn.linear_model.Ridge, params: {alpha: 3}}

studies:
  # Real newcomers, replayed in time. This study gives the report's answer.
  arrivals:
    protocol: arrivals
    dataset: demo
    folds: 4                # periods
    given: [0, 2, 5, 10]    # how many of their first ratings a newcomer shows
    refresh: 1h             # how often the methods that keep learning are updated
    trials: 10              # settings that each tuned method may try
    methods: [popular, most_liked, trending, knn_cosine, ease, newcomer]
    # For clicks or purchases, add segment, rules and session_knn.

  # The hypercube paper: predict a user's ratings from a few of them and the films' genres.
  taste:
    protocol: content
    dataset: demo
    users: 100              # or: all
    items_per_user: 50
    folds: 3
    sizes: [1, 2, 3, 5, 10, 20]
    methods: [algo2, algo1, nb, rf, svr, dt, nn, constant, mean, shrunk, bayes, bayes_prior]

  # The HOPE paper: rank the catalogue from N random ratings of a user, and everyone else's.
  newcomers:
    protocol: given_n
    dataset: demo
    users: 200              # in each fold
    folds: 1
    given: [2, 5, 10]
    knn: {neighbors: 25, similarity: pearson, scoring: mean}
    # all_expansions is the paper's grid: knn, mr5, mr2>ig2, mr2|ig2, mr5&ig100 and so on.
    methods:
      [all_expansions, (mr2|lc2)>ig2, popular, most_liked, trending, knn_cosine, ease, newcomer]
    # sweep: {knn.scoring: [mean, sum]}
