"""The few kinds of chart in the report. Margins are computed, as layout engines are slow."""

import math
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from firstrate.analysis.statistics import Sample
from firstrate.report.drawing.colours import COLOURS

WIDTH, PLOT_HEIGHT = 5.4, 2.7
CHARACTER, LEGEND_ROW = 0.078, 0.21
MAX_LABEL = 48
MAX_MARKED_SIZES = 12
MARKERS = "os^DvPX<>ph*d"
DASHES = ["-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2))]
STYLE: dict[Any, Any] = {
    "font.size": 10,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#E6E6E6",
    "xtick.color": "#444444",
    "ytick.color": "#444444",
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "legend.borderpad": 0,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 2.4,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.45,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.fonttype": "none",  # The browser sets the text, in any script.
    "svg.hashsalt": "firstrate",
}


class Series(NamedTuple):
    label: str
    colour: str
    sample: Sample


@contextmanager
def house_style() -> Iterator[None]:
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()  # A user's matplotlibrc could ask for TeX or another size.
        mpl.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def save(figure: Figure, folder: Path, name: str, section: str, title: str, caption: str) -> dict:
    """Write the PDF and SVG, and return the entry from which pages show them."""
    folder.mkdir(exist_ok=True)
    figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
    size = [round(inches * 96) for inches in figure.get_size_inches()]
    return {"name": name, "section": section, "title": title, "caption": caption, "size": size}


def shortened(label: str, most: int = MAX_LABEL) -> str:
    return label if len(label) <= most else f"{label[: most // 2]}…{label[1 - most // 2 :]}"


def _legend_columns(labels: Sequence[str]) -> int:
    widest = max((len(shortened(label)) for label in labels), default=0)
    fitting = max(1, int(WIDTH / (widest * CHARACTER + 0.62)))
    rows = math.ceil(len(labels) / fitting)
    return math.ceil(len(labels) / rows) if rows else 1


def frame(
    x_title: str,
    y_title: str = "",
    labels: Sequence[str] = (),
    left: float = 0.78,
    height: float = PLOT_HEIGHT,
) -> tuple[Figure, Axes]:
    """Empty axes, with room below for a legend of these labels. Lengths are in inches."""
    rows = math.ceil(len(labels) / _legend_columns(labels))
    bottom = 0.52 + (rows * LEGEND_ROW + 0.1 if rows else 0)
    total = bottom + height + 0.1
    figure = Figure((WIDTH, total))
    axes = figure.add_axes((left / WIDTH, bottom / total, 1 - (left + 0.2) / WIDTH, height / total))
    # Fixed places spare matplotlib from measuring every tick label, twice a file.
    axes.set_xlabel(x_title)
    axes.xaxis.set_label_coords(0.5, -0.3 / height)
    axes.set_ylabel(y_title)
    axes.yaxis.set_label_coords((0.22 - left) / (WIDTH - left - 0.2), 0.5)
    axes.set_title("", y=1)
    return figure, axes


def plain_ticks(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(lambda x, _: f"{x / 1e6:g}M" if x >= 1e6 else f"{x:,g}"))
    axis.set_minor_locator(NullLocator())


def styles(series: Sequence[Series]) -> Iterator[dict[str, Any]]:
    """Each colour has its marker. Further lines of one colour are dashed, with other markers."""
    seen: Counter[str] = Counter()
    for _, colour, _ in series:
        repeat = seen[colour]
        seen[colour] += 1
        yield {
            "color": colour,
            "marker": MARKERS[(COLOURS.index(colour) + repeat // 2) % len(MARKERS)],
            "markerfacecolor": "white" if repeat % 2 else colour,
            "linestyle": DASHES[repeat % len(DASHES)],
        }


def _finish(
    axes: Axes, values: Literal["x", "y"], zero: bool, handles: list[Any], labels: list[str]
) -> None:
    """Rule the axis that carries the values, and add the legend."""
    axis, line = (axes.xaxis, axes.axvline) if values == "x" else (axes.yaxis, axes.axhline)
    if zero:
        line(0, color="#444444", linewidth=0.8, zorder=1)
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.grid()
    shown, columns = [shortened(label) for label in labels], _legend_columns(labels)
    axes.figure.legend(handles, shown, loc="lower center", ncols=columns)


def curves(
    sizes: Sequence[int], series: Sequence[Series], x_title: str, y_title: str, zero: bool = False
) -> Figure:
    """Means by size, with intervals: bars side by side for a few sizes, else bands."""
    labels = [line.label for line in series]
    figure, axes = frame(x_title, y_title, labels)
    x = np.array(sizes, float)
    few = len(sizes) <= MAX_MARKED_SIZES
    logarithmic = few and len(sizes) > 2 and x[0] > 0 and np.diff(x).max() >= 5 * np.diff(x).min()
    if logarithmic:
        axes.set_xscale("log")
        plain_ticks(axes.xaxis)
    along = np.log(x) if logarithmic else x
    span = np.ptp(along) or 1
    nudge = min(0.008 * span, 0.5 * np.diff(along).min(initial=span) / len(series))
    handles = []
    for place, (line, style) in enumerate(zip(series, styles(series), strict=True)):
        low, high = line.sample.interval()
        if few:
            nudged = along + nudge * (place - (len(series) - 1) / 2)
            at = np.exp(nudged) if logarithmic else nudged
            axes.vlines(at, low, high, color=line.colour, linewidth=1, alpha=0.55)
        else:
            at, every = x, len(sizes) // 8
            style |= {"markevery": (place * every // len(series), every), "linewidth": 1.1}
            axes.fill_between(
                x, low, high, color=line.colour, alpha=0.15 / len(series) ** 0.5, linewidth=0
            )
        handles += axes.plot(at, line.sample.mean, zorder=3 - place / 100, **style)
    if few and np.diff(along).min(initial=span) >= span / 25:
        axes.set_xticks(sizes)
    elif not logarithmic:
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    if len(sizes) == 1:
        axes.set_xlim(x[0] - 0.1, x[0] + 0.1)
    _finish(axes, "y", zero, handles, labels)
    return figure


def dots(
    rows: Sequence[str],
    series: Sequence[Series],
    x_title: str,
    zero: bool = False,
    notes: Sequence[Sequence[int]] = (),
) -> Figure:
    """Each series' mean and interval in each row, with its note for that row in the margin."""
    labels, rows = [line.label for line in series], [shortened(row, 30) for row in rows]
    left = 0.25 + CHARACTER * max(map(len, rows))
    height = min(max(len(rows) * (0.1 + (0.14 if notes else 0.09) * len(series)), 1.6), 20)
    figure, axes = frame(x_title, "", labels, left, height)
    handles = []
    for place, (line, style) in enumerate(zip(series, styles(series), strict=True)):
        at = np.arange(len(rows)) + 0.8 * ((place + 0.5) / len(series) - 0.5)
        axes.hlines(at, *line.sample.interval(), color=line.colour, linewidth=1.3)
        style["linestyle"] = "none"
        handles += axes.plot(line.sample.mean, at, **style)
        for y, note in zip(at, notes[place] if notes else (), strict=False):
            margin = axes.get_yaxis_transform()
            axes.text(1.005, y, str(note), transform=margin, color=line.colour, size=8, va="center")
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#F4F5F7", linewidth=0, zorder=0)
    _finish(axes, "x", zero, handles, labels)
    return figure
