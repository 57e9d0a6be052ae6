"""Fitted objects as a tree of JSON with its arrays beside it, and back.

Plain values, lists and mappings stand as they are. A mapping with one of these keys is more:

- `$array` names a NumPy file, or a JSON file of texts;
- `$sparse` has the layout, the shape and the three arrays of a sparse matrix;
- `$kind` stands beside the state of a `Storable`;
- `$pickle` names a file that holds any other object, and opens only for a caller who trusts it.
"""

import pickle
import sys
from collections.abc import Callable
from importlib import metadata
from typing import Any

import numpy as np
from scipy import sparse

from firstrate.asking.by_attributes import Informative, Spanning
from firstrate.asking.covariances import AnswerStatistics
from firstrate.asking.plain import FixedOrder
from firstrate.asking.revealing import Adaptive
from firstrate.collaborative.baselines.als import ALS
from firstrate.collaborative.baselines.ease import Ease
from firstrate.collaborative.baselines.item_links import ItemLinks
from firstrate.collaborative.baselines.similar_text import SimilarText
from firstrate.collaborative.expansion import ExpandedKNN
from firstrate.collaborative.knn.content_expander import ContentExpander
from firstrate.collaborative.knn.user_knn import UserKNN
from firstrate.collaborative.live.faded_counts import FadedCounts
from firstrate.collaborative.live.faded_links import FadedLinks
from firstrate.collaborative.live.given_lists import FixedList, RandomList
from firstrate.collaborative.live.plain_lists import MostLiked, Popular
from firstrate.collaborative.live.rules import Rules
from firstrate.collaborative.live.segment_trend import SegmentTrend
from firstrate.collaborative.live.segments import Segments
from firstrate.collaborative.live.session_index import SessionIndex
from firstrate.collaborative.live.session_knn import SessionKNN
from firstrate.collaborative.newcomer import Newcomer
from firstrate.collaborative.stacking.experts import Experts
from firstrate.collaborative.stacking.likeness import Likeness
from firstrate.collaborative.stacking.links import Links
from firstrate.collaborative.stacking.live_experts import LiveExperts
from firstrate.collaborative.stacking.logistic import Ranker
from firstrate.collaborative.stacking.personas import Personas
from firstrate.collaborative.stacking.title_words import TitleWords
from firstrate.core.catalogue import Catalogue
from firstrate.core.storable import Storable
from firstrate.errors import InputError
from firstrate.methods.content_ranker import ContentRanker
from firstrate.methods.own import OwnModel
from firstrate.serving.storage.themed_experts import ThemedExperts

_STORABLE: list[type[Storable]] = [
    Popular, MostLiked, FixedList, RandomList, SegmentTrend, Rules, SessionKNN,
    FadedCounts, FadedLinks, Segments, SessionIndex,
    SimilarText, ItemLinks, ALS, Ease, UserKNN, ExpandedKNN, ContentExpander,
    ContentRanker, OwnModel,
    Newcomer, Experts, ThemedExperts, Links, Personas, Likeness, Ranker, LiveExperts, TitleWords,
    FixedOrder, Adaptive, AnswerStatistics, Informative, Spanning,
]  # fmt: skip
KINDS = {kind.KIND: kind for kind in _STORABLE}
_LAYOUTS = {"csr": sparse.csr_array, "csc": sparse.csc_array}


def flatten(value: Any, place: str, files: dict[str, Any]) -> Any:
    """The tree of a value. Its arrays and pickles are added to `files`, named by their `place`."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) in (list, tuple):
        return [flatten(part, f"{place}/{index}", files) for index, part in enumerate(value)]
    if type(value) is dict and all(isinstance(key, str) and key[:1] != "$" for key in value):
        return {key: flatten(part, f"{place}/{key}", files) for key, part in value.items()}
    if isinstance(value, np.ndarray) and (value.dtype != object or _holds_texts(value)):
        name = f"{place}.json" if value.dtype == object else f"{place}.npy"
        files[name] = value
        return {"$array": name}
    if type(value) in _LAYOUTS.values():
        arrays = {"data": value.data, "indices": value.indices, "indptr": value.indptr}
        return {
            "$sparse": flatten(
                arrays | {"layout": value.format, "shape": value.shape}, place, files
            )
        }
    # A user's subclass of one of ours may behave in any way, so it is no kind that we know.
    if hasattr(value, "KIND") and type(value).__module__.startswith("firstrate."):
        return {"$kind": value.KIND} | flatten(value.state(), place, files)
    files[f"{place}.pickle"] = _pickled(value)
    return {"$pickle": f"{place}.pickle"}


def restore(tree: Any, read: Callable[[str], Any], catalogue: Catalogue | None) -> Any:
    """The value of a tree. `read` gives a file's content by its name."""
    if isinstance(tree, list):
        return [restore(part, read, catalogue) for part in tree]
    if not isinstance(tree, dict):
        return tree
    if name := tree.get("$array") or tree.get("$pickle"):
        return read(name)
    state = {key: restore(part, read, catalogue) for key, part in tree.items()}
    if found := state.get("$sparse"):
        arrays = found["data"], found["indices"], found["indptr"]
        matrix = _LAYOUTS[found["layout"]](arrays, tuple(found["shape"]))
        matrix.check_format()
        return matrix
    if catalogue is not None and "$kind" in state:
        return KINDS[state["$kind"]].from_state(state, catalogue)
    return state


def _holds_texts(array: np.ndarray) -> bool:
    return array.ndim == 1 and all(type(text) is str for text in array)


def _pickled(value: Any) -> bytes:
    """Pickle a value with the user's own modules, which will not lie beside a moved file."""
    import cloudpickle

    installed = {"firstrate", *sys.stdlib_module_names, *metadata.packages_distributions()}
    installed |= cloudpickle.list_registry_pickle_by_value()
    own = [
        module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in installed
        and getattr(module, "__name__", "") == name
        and str(getattr(module, "__file__", "")).endswith(".py")
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"The model cannot be saved: {error}. Keep open files, connections and locks out of "
            "your class and of the globals that it uses."
        ) from error
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
