"""One colour a method, decided by its name alone, so that it is the same in every study."""

from zlib import crc32

# Okabe and Ito's colour-blind-safe palette without its yellow, and four of Paul Tol's.
_PALETTE = {
    "#0072B2": ["algo2", "rules", "mr5", "mr2"],
    "#56B4E9": ["algo1", "ease", "ln5", "ln2>lc2", "lc2>ln2"],
    "#009E73": ["rf", "item_knn", "mr2>ig2", "mr2>mr2", "ln2>mr2", "mr2>ln2"],
    "#E69F00": ["svr", "rp3beta", "ig5", "ln2>ig2", "ln2>ln2"],
    "#D55E00": ["newcomer", "hybrid"],
    "#882255": ["bayes_prior", "session_knn", "mr2>lc2", "lc2>mr2", "ig2>ig2"],
    "#CC79A7": ["nb", "als", "lc5", "lc2>ig2", "lc2>lc2"],
    "#999933": ["nn", "knn_cosine", "similar_text"],
    "#332288": ["dt", "knn"],
    "#44AA99": ["bayes", "segment"],
}
# Plain lists and plain averages are black, grey or drab, and no other method is.
_GREYS = {
    "#222222": ["shrunk", "trending"],
    "#8C8C8C": ["mean", "popular"],
    "#8C6239": ["constant", "most_liked"],
    "#C8C8C8": ["random"],
}
_FIXED = {name: colour for colour, names in (_PALETTE | _GREYS).items() for name in names}
COLOURS = [*_PALETTE, *_GREYS]
VARIANT_COLOURS = ["#8C8C8C", "#332288", "#44AA99", "#E69F00", "#CC79A7", "#56B4E9", "#882255"]
DATA = "#0072B2"


def colour(method: str) -> str:
    name = method.replace(" ", "")
    return _FIXED.get(name) or list(_PALETTE)[crc32(name.encode()) % len(_PALETTE)]
