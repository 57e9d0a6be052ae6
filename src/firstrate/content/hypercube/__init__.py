"""The hypercube paper (arXiv 2310.09341): a user as a vertex of the attribute hypercube.

| In the paper                                  | Here                                      |
|-----------------------------------------------|-------------------------------------------|
| The distance between an item and a vertex     | `problem.distances`                       |
| The distance that a rating stands for         | `inputs.target_distances`                 |
| The objective                                 | `problem.Problem.objective`               |
| The integer programs of Algo1 and Algo2       | `textbook.solve_textbook`                 |
| Algo1 and Algo2, with their predictions       | `regressor.HypercubeRegressor`            |
| Resolving sets                                | `resolving.resolves`, `resolving_set`     |
| The proposed switch to a standard learner     | `firstrate.content.hybrid`                |
| The experiments, and the claims made of them  | `splits.content`, `analysis.claims`       |

`fast` holds our own solver for the same programs.
"""
