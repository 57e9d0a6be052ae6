"""The HOPE paper: High Order Profile Expansion for user-kNN.

| In the paper                                  | Here                                      |
|-----------------------------------------------|-------------------------------------------|
| The user-kNN                                  | `user_knn.UserKNN`                        |
| Item-global (IG)                              | `expanders.item_global`                   |
| Most rated (MR)                               | `expanders.most_rated`                    |
| Local item neighbours (LN)                    | `expanders.local_neighbours`              |
| User-local clustering (LC)                    | `expanders.local_clustering`              |
| Serial and parallel (union, intersection)     | `collaborative.expansion.Expansions.added`|
| The grid of expansions                        | `collaborative.expressions.paper_grid`    |
| Given-N, and the claims made with it          | `splits.given_n`, `analysis.claims`       |
"""
