"""A data set's card: its figures and tables, with a manifest for its page."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from firstrate.datasets.card_lines import table_line
from firstrate.files import atomic, read_json, write_json
from firstrate.report.drawing.charts import frame, house_style, plain_ticks, save
from firstrate.report.drawing.colours import DATA
from firstrate.report.tables.table import RATINGS, Column, Table
from firstrate.report.tables.table_files import save_table
from firstrate.report.wording import WITHHELD

if TYPE_CHECKING:
    from firstrate.core.catalogue import Catalogue

HEIGHT = 2.3
LEFT = 0.98
MAX_TICKED_LEVELS = 11


def write_card(
    card_json: Path, attributes_json: Path, folder: Path, kept: "Catalogue | None" = None
) -> None:
    """`kept` has the items that `min_item_ratings` leaves, if it drops any."""
    card, attributes = _without_user_ids(read_json(card_json)), read_json(attributes_json)
    if kept is not None:
        attributes |= _attributes_of(kept)
    counts, users = np.array(sorted(card["ratings_per_user"])).T
    few, noun = users[counts < 10].sum(), _noun(card)
    tail = (
        f"{few:,} of {users.sum():,} users ({few / users.sum():.1%}) have fewer than 10 {noun}. "
        "Both axes are logarithmic."
    )
    with atomic(folder) as scratch, house_style():
        drawings = [
            (
                _long_tail(counts, users, noun),
                "long-tail",
                f"The long tail of {noun} per user",
                tail,
            )
        ]
        if card["format"] != "events":
            caption = (
                "Ratings in equal bins." if card.get("bin_width") else "Ratings at each level."
            )
            drawings.insert(0, (_histogram(card), "histogram", "How users rate", caption))
        figures = [save(figure, scratch, name, "card", *text) for figure, name, *text in drawings]
        tables = [save_table(table, scratch) for table in _tables(card, attributes)]
        facts = {key: value for key, value in attributes.items() if key != "coverage"}
        files = [table_line(table) for table in card.get("tables", [])]
        manifest = {
            "card": card,
            "attributes": facts,
            "files": files,
            "figures": figures,
            "tables": tables,
        }
        write_json(scratch / "card.json", manifest)


def _attributes_of(items: "Catalogue") -> dict[str, Any]:
    counts, described = items.attributes.sum(axis=0).tolist(), int(items.attributes.any(1).sum())
    return {
        "attributes": len(counts),
        "items": len(items.items),
        "items_described": described,
        "mean_per_item": sum(counts) / max(described, 1),
        "coverage": list(zip(items.attribute_names, counts, strict=True)),
    }


def _without_user_ids(card: dict[str, Any]) -> dict[str, Any]:
    """A report gets passed around, so the first values of the users' column stay out of it."""
    for table in card.get("tables", []):
        # A context may be as personal as an id, and the first rows are single people's.
        personal = [c["column"] for c in table["columns"] if c["role"] in ("user", "context")]
        for column in table["columns"]:
            if column["column"] in personal:
                column |= {"first": [WITHHELD], "describes_users": True}
    return card


def _noun(card: dict[str, Any]) -> str:
    return "items" if card["format"] == "events" else "ratings"


def _histogram(card: dict[str, Any]) -> Figure:
    figure, axes = frame("Rating", "Ratings", left=LEFT, height=HEIGHT)
    low, high, step = (card["scale"][key] for key in ("min", "max", "step"))
    ratings, counts = np.array(card["histogram"]).T
    if width := card.get("bin_width"):
        axes.bar(ratings, counts, 0.95 * width, color=DATA)
        axes.set_xlim(low, high)
    else:
        # The mean of a user's repeated ratings can lie between two levels: it goes to the nearer.
        places, level = np.unique(np.floor((ratings - low) / step + 0.5), return_inverse=True)
        axes.bar(low + places * step, np.bincount(level, counts), 0.8 * step, color=DATA)
        levels = round((high - low) / step) + 1
        if levels <= MAX_TICKED_LEVELS:
            axes.set_xticks(np.linspace(low, high, levels))
        axes.set_xlim(low - 0.6 * step, high + 0.6 * step)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    plain_ticks(axes.yaxis)
    axes.grid(axis="y")
    return figure


def _long_tail(counts: np.ndarray, users: np.ndarray, noun: str) -> Figure:
    figure, axes = frame(f"Number of {noun}", "Users with at least that many", (), LEFT, HEIGHT)
    x = np.append(1, counts)
    at_least = np.append(users.sum(), users[::-1].cumsum()[::-1])
    axes.loglog(x, at_least, color=DATA, drawstyle="steps-pre")
    axes.fill_between(x, at_least, 0.8, step="pre", color=DATA, alpha=0.12, linewidth=0)
    axes.set_xlim(1, max(counts.max() * 1.3, 12))
    axes.set_ylim(0.8, max(users.sum() * 1.6, 12))
    plain_ticks(axes.xaxis)
    plain_ticks(axes.yaxis)
    axes.grid()
    return figure


def _tables(card: dict[str, Any], attributes: dict[str, Any]) -> Iterator[Table]:
    roles = [
        [table["file"], column["column"], column["role"], ", ".join(column["first"])]
        for table in card.get("tables", [])
        for column in table["columns"]
    ]
    if roles:
        columns = [Column(name, "text") for name in ("File", "Column", "Taken as", "First values")]
        caption = "If a column was taken wrongly, name the right one under `columns` in the config."
        yield Table("roles", "card", "Which column is what", caption, columns, roles)
    if described_by := attributes.get("columns"):
        columns = [Column("Column", "text"), Column("Read as", "text")]
        caption = "Choose others with `attributes.columns` in the config."
        yield Table("item-columns", "card", "The items' columns", caption, columns, described_by)
    if changes := [[row["count"], row["reason"]] for row in card["changes"] if row["count"]]:
        caption = f"Of {card['rows_read']:,} rows read, {card['ratings']:,} remain."
        columns = [Column("Rows", "count"), Column("Reason", "prose")]
        yield Table("changes", "card", "Rows dropped or merged", caption, columns, changes)
    if coverage := sorted(attributes["coverage"], key=lambda row: (-row[1], row[0])):
        described = attributes["items_described"]
        yield Table(
            "attributes",
            "card",
            "Attribute coverage",
            f"How many of the {described:,} described items have each attribute.",
            [Column("Attribute", "text"), Column("Items", "count"), Column("Share", "share")],
            [[name, items, items / max(described, 1)] for name, items in coverage],
        )
    caption, amount = "The numbers behind the figure.", Column(_noun(card).capitalize(), "count")
    if card["format"] != "events":
        level = Column("Middle of the bin" if card.get("bin_width") else "Rating", "brief")
        title, rows = "Ratings at each level", card["histogram"]
        yield Table("histogram", "card", title, caption, [level, RATINGS], rows, folded=True)
    title, rows = f"{amount.title} per user", card["ratings_per_user"]
    yield Table(
        "long-tail", "card", title, caption, [amount, Column("Users", "count")], rows, folded=True
    )
