"""The language of expansions: `mr5`, `mr2>ig2`, `(mr2|lc2)&ig100`."""

import re
from collections.abc import Collection
from itertools import combinations, product
from typing import Any, NamedTuple

from firstrate.errors import InputError, suggest

PAPER_EXPANDERS = ("ig", "mr", "ln", "lc")
SERIAL, UNION, INTERSECTION = ">", "|", "&"
MAX_LENGTH = 500
MAX_DEPTH = 50


class Addition(NamedTuple):
    """One expander, adding `length` items."""

    expander: str
    length: int


class Combination(NamedTuple):
    operator: str
    parts: "tuple[Addition | Combination, ...]"


Expression = Addition | Combination


def other_expanders(expression: Expression) -> set[str]:
    """The expression's expanders beyond the paper's four. Each is a method that must be fitted."""
    if isinstance(expression, Addition):
        return {expression.expander} - set(PAPER_EXPANDERS)
    return {name for part in expression.parts for name in other_expanders(part)}


def as_lists(expression: Expression) -> list[Any]:
    """The form that JSON stores: `["mr", 2]`, or `[">", [part, ...]]`."""
    if isinstance(expression, Addition):
        return list(expression)
    return [expression.operator, [as_lists(part) for part in expression.parts]]


def from_lists(stored: list[Any]) -> Expression:
    head, rest = stored
    return (
        Addition(head, rest)
        if isinstance(rest, int)
        else Combination(head, (*map(from_lists, rest),))
    )


def parse(text: str, expanders: Collection[str]) -> Expression:
    """Read an expansion whose steps are named in `expanders`.

    >>> parse("mr2>ig5", PAPER_EXPANDERS).parts
    (Addition(expander='mr', length=2), Addition(expander='ig', length=5))
    """
    if len(text) > MAX_LENGTH or text.count("(") > MAX_DEPTH:
        raise InputError(
            f"an expansion may have {MAX_LENGTH} characters and {MAX_DEPTH} pairs of parentheses."
        )
    tokens = re.findall(r"\w+|\S", text)[::-1]

    def operand() -> Expression:
        token = tokens.pop() if tokens else ""
        if token != "(":
            return _step(token, text, expanders)
        inner = chain()
        if not tokens or tokens.pop() != ")":
            raise InputError(f"'{text}' lacks a closing parenthesis.")
        return inner

    def chain() -> Expression:
        parts, operators = [operand()], set()
        while tokens and tokens[-1] in (SERIAL, UNION, INTERSECTION):
            operators.add(tokens.pop())
            parts.append(operand())
        if len(operators) > 1:
            raise InputError(f"'{text}' mixes operators. Add parentheses, as in (mr2|lc2)>ig2.")
        return Combination(operators.pop(), tuple(parts)) if operators else parts[0]

    expression = chain()
    if tokens:
        raise InputError(f"'{text}' has '{tokens[-1]}' where >, | or & should be.")
    return expression


def _step(token: str, text: str, expanders: Collection[str]) -> Addition:
    for name in sorted(expanders, key=len, reverse=True):
        if re.fullmatch(re.escape(name) + "[1-9][0-9]{0,8}", token):
            return Addition(name, int(token[len(name) :]))
    name = token.rstrip("0123456789")
    if name in expanders or not name.isidentifier():
        raise InputError(f"'{text}' needs an expander and a count from 1, such as mr5.")
    raise InputError(f"'{text}' has the unknown expander '{name}'. {suggest(name, expanders)}")


def paper_grid() -> list[str]:
    """The 129 methods of `all_expansions`."""
    methods = ["knn"]
    for length in (2, 5, 10, 15):
        singles = [f"{name}{length}" for name in PAPER_EXPANDERS]
        # IG's few best items are rarely the neighbours' too, so the paper intersects its top 100.
        pairs = list(combinations([*singles[1:], singles[0]], 2))
        methods += singles
        methods += [f"{a}>{b}" for a, b in product(singles, repeat=2)]
        methods += [f"{a}|{b}" for a, b in pairs]
        methods += [f"{a}&{'ig100' if b == singles[0] else b}" for a, b in pairs]
    return methods
