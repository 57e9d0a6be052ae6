# The HOPE paper's study: its 129 methods for 1,000 Netflix users and N = 2 to 10.
# It downloads the Netflix Prize data.

seed: 0

datasets:
  netflix:
    format: netflix
    # The paper kept 8,362 films and did not publish the list. With a list of your own,
    # replace this key with `item_list: films.txt`.
    sample_items: 8362

studies:
  hope-netflix:
    protocol: given_n
    dataset: netflix
    users: 1000
    given: 2..10
    knn: {neighbors: 25, similarity: pearson, scoring: mean}
    trials: 0  # knn_cosine keeps the paper's 25 neighbours. Tuning it at this size is slow.
    methods: [all_expansions, popular, knn_cosine]
    baselines: [knn, mr5, popular, knn_cosine]
    # The paper leaves the similarity and the scoring open. For a verdict under each:
    # sweep: {knn.similarity: [pearson, corated_cosine, cosine], knn.scoring: [mean, sum]}
