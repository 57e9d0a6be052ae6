"""The HOPE paper's claims, its published figures, and its setting."""

from itertools import combinations, product
from typing import Any

from firstrate.analysis.claims.verdicts import MARGIN, Claim, Comparison, beats, matches
from firstrate.analysis.study import Study, joined

PAPER = {
    "name": "HOPE",
    "title": "High Order Profile Expansion to tackle the new user problem on recommender systems",
    "reference": "doi:10.1371/journal.pone.0224555",
}
METRIC = "p@5"
TWO, TEN = range(2, 3), range(10, 11)
# A published gain of "about" some size holds if ours is shown to reach this share of it.
NEAR = 0.8
PAPER_FILMS = 8_362
# The paper's advice fixes each pair's order in advance: LN goes first and IG last.
PAIRS = list(combinations(["ln", "mr", "lc", "ig"], 2))
LOCAL = ["mr", "ln", "lc"]
BEST_PAIRS = ["mr2>ig2", "mr2>lc2"]


def serial(a: str, b: str, size: int = 2) -> str:
    return joined(">", f"{a}{size}", f"{b}{size}")


def union(a: str, b: str) -> str:
    return joined("|", f"{a}2", f"{b}2")


def intersection(a: str, b: str) -> str:
    return joined("&", *("ig100" if name == "ig" else f"{name}5" for name in (a, b)))


def _best_pairs_beat(rival: str, floor: float = 0) -> list[Comparison]:
    return [Comparison([(pair, rival)], TWO, floor) for pair in BEST_PAIRS]


def _order(title: str, pairs: list[tuple[str, str]]) -> list[Comparison]:
    return [Comparison([(serial(a, b), serial(b, a)) for a, b in pairs], TWO, title=title)]


CLAIMS = [
    Claim(
        "expansion-helps",
        "With two ratings, expanding the profile beats no expansion.",
        "MR with l = 5 beats no expansion in P@5, p = 1.44e-18.",
        beats("mr5", ["knn"], TWO),
    ),
    Claim(
        "gain-over-none",
        "MR followed by IG or LC raises P@5 by about 110% over no expansion.",
        "Around 110% in P@5 at N = 2.",
        _best_pairs_beat("knn", NEAR * 1.1),
    ),
    Claim(
        "serial-beats-single",
        "MR followed by IG or LC beats MR alone.",
        "Significant for MR with LC, p = 0.04 (one-sided).",
        _best_pairs_beat("mr5"),
    ),
    Claim(
        "gain-over-single",
        "That gain over MR alone is about 10%.",
        "10% in P@5 at N = 2.",
        _best_pairs_beat("mr5", NEAR * 0.1),
    ),
    Claim(
        "mr-with-any",
        "MR in series with any other expander beats both MR alone and no expansion.",
        "MR with any other alternative “always improves the baselines” (Table 2, at N = 2).",
        [
            Comparison([(serial(*pair), rival)], TWO)
            for rival, pair in product(["mr5", "knn"], PAIRS)
            if "mr" in pair
        ],
        needs=["mr5"],
    ),
    Claim(
        "serial-best-at-two",
        "Serial pairs do best when each step adds only two items.",
        "Table 2 shows l = 2, and omits l = 5, 10 and 15 for their lower performance.",
        [
            Comparison(
                [(serial(a, b), serial(a, b, size)) for a, b in product([*LOCAL, "ig"], repeat=2)],
                TWO,
                title=f"serial pairs at l = 2 against l = {size}",
            )
            for size in (5, 10, 15)
        ],
    ),
    Claim(
        "serial-beats-parallel",
        "Serial combinations beat unions and intersections.",
        "No parallel P@5 improves on the serial ones (Tables 2 and 3).",
        [
            Comparison([(serial(*p), combine(*p)) for p in PAIRS], TWO, title=title)
            for combine, title in (
                (union, "serial pairs against their unions"),
                (intersection, "serial pairs against their intersections"),
            )
        ],
    ),
    Claim(
        "no-union-beats-mr",
        "No union beats MR alone.",
        "No union at l = 2 has a higher P@5 than MR at l = 5 (Table 3).",
        beats("mr5", [union(*pair) for pair in PAIRS], TWO, -MARGIN),
    ),
    Claim(
        "ig-smaller",
        "IG alone does better the fewer items it adds.",
        "P@5 improves as l shrinks, though not significantly from l = 5 to 2 (Table 1).",
        [
            *beats("ig2", ["ig5"], TWO, -MARGIN),
            *beats("ig5", ["ig10"], TWO),
            *beats("ig10", ["ig15"], TWO),
        ],
        needs=["ig5", "ig10"],
    ),
    Claim(
        "ig-second",
        "IG works better as the second expander than as the first.",
        "Stated of Table 2, at l = 2.",
        _order("IG second against IG first", [(name, "ig") for name in LOCAL]),
    ),
    Claim(
        "ig-lifts-map",
        "IG as the second expander lifts MAP.",
        "Significantly above the single expanders' MAP (Table 2).",
        [Comparison([(serial(name, "ig"), f"{name}5")], TWO, metric="ap") for name in LOCAL],
    ),
    Claim(
        "ln-first",
        "LN works better as the first expander than as the second.",
        "Stated of Table 2, at l = 2.",
        _order("LN first against LN second", [("ln", name) for name in ("mr", "lc", "ig")]),
    ),
    Claim(
        "twice-helps",
        "MR, LC and IG each do better run twice than once.",
        "Twice at l = 2 has the higher P@5 (Figure 6); single expanders use l = 5.",
        [Comparison([(serial(name, name), f"{name}5")], TWO) for name in ("mr", "lc", "ig")],
    ),
    Claim(
        "twice-fails-ln",
        "LN gains nothing from being run twice.",
        "The one exception in Figure 6.",
        beats("ln5", [serial("ln", "ln")], TWO, -MARGIN),
    ),
    Claim(
        "local-alike",
        "The three user-local expanders are alike in P@5.",
        "Similar results for MR, LN and LC (Table 1).",
        matches("mr5", ["ln5", "lc5"], TWO),
    ),
    Claim(
        "gain-fades",
        "With ten ratings, MR or LN followed by IG no longer beats no expansion.",
        "P@5 about 0.14 without expansion at N = 10 (Figure 4).",
        beats("knn", ["mr2>ig2", "ln2>ig2"], TEN, -MARGIN),
    ),
    Claim(
        "local-pairs-last",
        "With ten ratings, two different user-local expanders still keep up with no expansion.",
        "Such pairs reach a P@5 of 0.145 at every N (Figure 5), and no expansion about 0.14 at "
        "N = 10.",
        [Comparison([(serial(*pair), "knn")], TEN, -MARGIN) for pair in PAIRS if "ig" not in pair],
    ),
]


def contestants(study: Study) -> list[str]:
    """The paper's recommended pair, else the config's first expansion."""
    papers = set(study.with_role("paper"))
    listed = [name for name, method in study.named.items() if method in papers]
    return [name for name in [*BEST_PAIRS, *listed] if name in study.named][:1]


def yardstick_sizes(study: Study) -> range:
    sizes = study.facts["sizes"]
    return TWO if 2 in sizes else range(min(sizes), min(sizes) + 1)


def data_difference(data: dict[str, Any]) -> str | None:
    card = data["card"]
    if (card["release"], card["items"]) == ("netflix", PAPER_FILMS):
        return None
    return (
        f"The paper used 48,715,350 Netflix ratings of {PAPER_FILMS:,} films. This study used "
        f"{card['ratings']:,} {'events' if data['is_events'] else 'ratings'} of "
        f"{card['items']:,} items from {data['dataset']}."
    )


def paper_settings(data: dict[str, Any]) -> dict[str, object]:
    return {"knn.neighbors": 25, "training_share": 0.9}


def caveats(study: Study) -> list[str]:
    choices = {
        (study.setting("knn.similarity", variant), study.setting("knn.scoring", variant))
        for variant in study.variants
    }
    notes = [
        "The paper leaves its kNN's similarity and scoring open. The default, pearson with mean, "
        "was chosen after seeing that it gives scores of the published order of magnitude, so "
        "agreement under it proves little. On MovieLens, cosine with mean comes nearer still.",
        "The paper's list of films is unpublished, so no run has exactly its data.",
    ]
    if len(choices) < 6:
        notes[0] += (
            f" This study tried {len(choices)} of the 6 combinations; sweep knn.similarity and "
            "knn.scoring for all."
        )
    return notes
