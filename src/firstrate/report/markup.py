"""The templates' environment, in which all text is escaped and a method's name is a link."""

import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from firstrate.analysis.study import spans
from firstrate.report.drawing.colours import colour
from firstrate.report.wording import counted, number, places_for, signed

# What the papers' claims call the expanders.
EXPANDERS = ("MR", "IG", "LN", "LC")


def offered(path: str) -> str:
    """Where the copy for download of a file under `studies/NAME` or `data/NAME` lies.

    Browsers ignore a link's `download` name on pages opened from disk, so the copy has the name.

    >>> offered("../studies/taste/tables/cost.csv")
    '../pages/files/studies/taste/taste-cost.csv'
    """
    inside = path.lstrip("./")
    kind, owner, *_, name = PurePosixPath(inside).parts
    return f"{path.removesuffix(inside)}pages/files/{kind}/{owner}/{owner}-{name}"


class Glossary:
    """Turns names into links to the page that explains them."""

    def __init__(self, methods: dict[str, str]) -> None:
        """`methods` has each one's sentence."""
        self.methods = methods
        self.page = ""
        known = "".join(f"{re.escape(name)}|" for name in methods if "`" in name)
        self._quoted = re.compile(f"`({known}[^`]+)`")

    def link(self, name: str, text: str = "") -> Markup:
        if name not in self.methods:
            return Markup("<code>{}</code>").format(name)
        link = Markup('<a class="name" href="{}#method-{}" title="{}">{}</a>')
        return link.format(self.page, quote(name, safe=""), self.methods[name], text or name)

    def prose(self, text: str) -> Markup:
        """A sentence whose names stand between backticks."""
        parts = self._quoted.split(text)
        return Markup().join(self.link(part) if n % 2 else part for n, part in enumerate(parts))

    def papers(self, text: str) -> Markup:
        """A sentence that names methods as the papers do: Algo2, SVR or MR."""

        def term(word: str) -> Markup:
            if word in EXPANDERS:
                return Markup('<a class="name" href="{}#expanders">{}</a>').format(self.page, word)
            return self.link(word.lower(), word) if word.lower() in self.methods else escape(word)

        parts = re.split(r"\b([A-Z]{2,}|[A-Z][a-z]+\d)\b", text)
        return Markup().join(term(part) if n % 2 else part for n, part in enumerate(parts))


def _yaml(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, default_flow_style=None)


def environment(glossary: Glossary) -> Environment:
    made = Environment(
        loader=PackageLoader("firstrate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    plain: list[Any] = [colour, number, signed, spans, counted, places_for, offered]
    linking = [glossary.link, glossary.prose, glossary.papers]
    made.filters |= {function.__name__: function for function in plain + linking}
    made.filters |= {"yaml": _yaml, "anchor": lambda name: quote(name, safe="")}
    return made
