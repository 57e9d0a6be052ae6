"""What the names in a study's `methods` stand for, and whether they suit its data."""

from collections.abc import Mapping, Sequence
from typing import Any

from firstrate.collaborative import expressions
from firstrate.collaborative.expressions import PAPER_EXPANDERS
from firstrate.errors import InputError, suggest
from firstrate.methods.method import Method
from firstrate.methods.registry import METHODS, STRATEGIES

ALL_EXPANSIONS = "all_expansions"
_EXPANDERS = {
    "ig": "items like the profile's (item-global)",
    "mr": "items that the most neighbours rated (most rated)",
    "ln": "of the neighbours' items that are most like the profile's (local neighbours)",
    "lc": "items that the neighbours rated together with the profile's (local clustering)",
}
_JOINS = {">": ", then ", "|": ", and also ", "&": ", keeping only those also among "}


def check_own_name(name: str) -> None:
    """The report knows the papers' methods by name. Any other built-in yields to the user's own."""
    built_in = METHODS.get(name)
    in_a_paper = built_in and (built_in.kind == "regressor" or built_in.expression is not None)
    if in_a_paper or name == ALL_EXPANSIONS or name.rstrip("0123456789") in PAPER_EXPANDERS:
        raise InputError(f"'{name}' is a built-in method's name. Choose another.")


def spelled_out(names: Sequence[str], judges: str) -> list[str]:
    grid = expressions.paper_grid() if judges == "lists" else [ALL_EXPANSIONS]
    listed = (single for name in names for single in (grid if name == ALL_EXPANSIONS else [name]))
    return list(dict.fromkeys(listed))


def resolve(
    names: Sequence[str], known: Mapping[str, Method], offers: Mapping[str, Any], judges: str
) -> tuple[dict[str, Method], dict[str, Method]]:
    """The methods with the study's settings, and the further expanders that they name."""

    def settled(method: Method) -> Method:
        if method.item_ids and method.item_ids not in method.params:
            raise InputError(
                "a given list needs its items. Name it under `methods`, as in `today: {class: "
                "fixed_list, params: {items: [A1, B2]}}`, and put that name in the study."
            )
        return method._replace(params={key: offers[key] for key in method.takes} | method.params)

    kinds = ("regressor", "recommender") if judges == "lists" else ("regressor",)
    usable = {name for name, method in known.items() if method.kind in kinds}
    steps = [
        *PAPER_EXPANDERS,
        *usable,
        *(k for k, method in known.items() if method.kind == "expander"),
    ]
    methods: dict[str, Method] = {}
    parts: dict[str, Method] = {}
    for name in names:
        if name in usable:
            methods[name] = settled(known[name])
        elif name in known and (judges != "lists" or known[name].kind != "expander"):
            place = (
                "under `ask` in an interview"
                if known[name].kind == "strategy"
                else "in a study that ranks items"
            )
            raise InputError(f"'{name}' is a {known[name].kind}, so it belongs {place}.")
        elif judges == "lists" and (not name.isidentifier() or name in steps or name[-1].isdigit()):
            expression = expressions.parse(name, steps)
            own = {
                part: settled(known[part])
                for part in sorted(expressions.other_expanders(expression))
            }
            methods[name] = _expansion(name, expression, settled(known["knn"]), own)
            parts |= own
        else:
            raise InputError(f"'{name}' is no method of this protocol. {suggest(name, usable)}")
    return methods, parts


def _expansion(
    name: str, expression: expressions.Expression, knn: Method, parts: Mapping[str, Method]
) -> Method:
    is_own = any(part.role == "user" for part in parts.values())
    return knn._replace(
        role="user" if is_own else "ours" if parts else "paper",
        title=f"Expansion {name}",
        summary=f"The paper's user-kNN, after adding to the profile {_in_words(expression)}.",
        expression=expressions.as_lists(expression),
    )


def _in_words(expression: expressions.Expression) -> str:
    if isinstance(expression, expressions.Addition):
        name, count = expression
        return f"{count} {_EXPANDERS.get(name, f'items chosen by {name}')}"
    return _JOINS[expression.operator].join(map(_in_words, expression.parts))


def strategy_named(name: str, own: Mapping[str, Method]) -> Method:
    known = STRATEGIES | {key: method for key, method in own.items() if method.kind == "strategy"}
    if name not in known:
        raise InputError(f"'{name}' is no asking strategy. {suggest(name, known)}")
    return known[name]


def check_on_events(methods: Mapping[str, Method]) -> None:
    for name, method in methods.items():
        if "ratings" in method.needs:
            raise InputError(
                f"'{name}' learns from graded ratings, and this data set holds events. Leave it "
                "out, or use a method that ranks, such as item_knn, ease or newcomer."
            )
        is_knn = method.attribute == METHODS["knn"].attribute and method.is_ours
        for key, value in (("similarity", "pearson"), ("scoring", "mean")) if is_knn else ():
            if method.params.get(key) == value:
                raise InputError(
                    f"'{name}' with `{key}: {value}` compares graded ratings, and this data set "
                    "holds events. Remove that key: on events the kNN uses cosine and sum."
                )
