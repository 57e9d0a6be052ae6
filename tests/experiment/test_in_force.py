from firstrate.experiment.configs import load_experiment
from firstrate.experiment.in_force import config_in_force

CONFIG = """
datasets:
  films: {format: table, ratings: sub/ratings.csv, scale: {min: 1, max: 5}}
studies:
  plain: {protocol: arrivals, dataset: films, methods: [popular], sweep: {novelty: [0, 0.5]}}
  paper: {protocol: given_n, dataset: films, methods: [mr5, knn_cosine]}
"""


def test_the_report_shows_defaults_but_no_key_that_does_nothing(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "ratings.csv").write_text("user,item,rating,timestamp\n1,1,5,1000000000\n")
    (tmp_path / "config.yaml").write_text(CONFIG)
    config = config_in_force(load_experiment(tmp_path / "config.yaml"))
    films, (plain, paper) = config["datasets"]["films"], config["studies"].values()
    assert films["ratings"] == "sub/ratings.csv"
    assert not {"category", "attributes", "source", "columns"} & set(films)
    assert plain["arrival_share"] == 0.4
    assert not {"knn", "max_model_items", "trials", "novelty", "baselines"} & set(plain)
    assert (paper["knn"]["neighbors"], paper["trials"]) == (25, 20)
