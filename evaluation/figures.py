"""A report's figures: precision against recall-share, and the curves of the filter sweep."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from math import ceil
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from ..storage import replacing, write_errors
from .labels import Source
from .report import Report

FORMATS = ("pdf", "svg", "png")

# Okabe and Ito's colours, each with a marker of its own, tell series apart without colour vision or in print.
_SERIES = tuple(
    zip(("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"), "os^DvPX", strict=True)
)
_FILTERS = ("top", "min-score", "min-prior", "sense", "depth")
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "lexent",
}
#: Inches. One column of a two-column paper, so that the figure is printed at the size of its type.
_COLUMN = 3.2


def _percent_axes(axes: Axes, x: str, y: str, right: float = 100) -> None:
    axes.set(xlim=(0, right), ylim=(0, 100), xlabel=f"{x} (%)", ylabel=f"{y} (%)")


def performance(report: Report) -> Figure | None:
    """Table 1 as a plot, with its intervals. None if no resource has both measures."""
    across_legend = 2 if max(map(len, report.titles.values())) <= 20 else 1
    height = 2.5 + 0.17 * ceil(len(report.resources) / across_legend)
    figure = Figure(figsize=(_COLUMN, height), layout="constrained")
    axes = figure.subplots()
    handles, names, widest = [], [], 0.0
    for place, (name, result) in enumerate(report.resources.items()):
        if result.precision is None or result.recall_share is None:
            continue
        colour, marker = _SERIES[place % len(_SERIES)]
        x, y = 100 * result.recall_share, 100 * result.precision
        if across := result.intervals.get("recall_share"):
            axes.hlines(y, 100 * across[0], 100 * across[1], colour, linewidth=1)
        if up := result.intervals.get("precision"):
            axes.vlines(x, 100 * up[0], 100 * up[1], colour, linewidth=1)
        widest = max(widest, 100 * across[1] if across else x)
        face = colour if place < len(_SERIES) else "white"
        handles += axes.plot(x, y, marker, color=colour, markerfacecolor=face, clip_on=False, zorder=3)
        names.append(report.titles[name])
    _percent_axes(axes, "Recall-share", "Precision", min(10 * (widest // 10 + 1), 100))
    axes.set_title(report.judging.mark.rstrip("."), loc="right", color="#555555")
    if handles:
        figure.legend(handles, names, loc="outside lower center", ncols=across_legend)
    return figure if handles else None


def sweep_curves(report: Report) -> Figure | None:
    """A panel for each resource, with a curve for each filter that ends at the unfiltered resource."""
    drawable = {
        name: points
        for name, analysis in report.analysis.items()
        if len(points := [p for p in analysis.sweep if None not in (p.precision, p.relative_recall)]) > 1
    }
    if not drawable:
        return None
    columns = min(len(drawable), 2)
    rows = ceil(len(drawable) / columns)
    figure = Figure(figsize=(_COLUMN * columns, 2.5 * rows + 0.5), layout="constrained")
    legend = {}
    for place, (name, (whole, *points)) in enumerate(drawable.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        for filter, (colour, marker) in zip(_FILTERS, cycle(_SERIES)):
            if curve := [point for point in points if point.filter == filter]:
                xs = [100 * (point.relative_recall or 0) for point in (*curve, whole)]
                ys = [100 * (point.precision or 0) for point in (*curve, whole)]
                [legend[filter]] = axes.plot(
                    xs, ys, marker=marker, color=colour, markersize=4, linewidth=1, clip_on=False
                )
        [legend["unfiltered"]] = axes.plot(
            100, 100 * (whole.precision or 0), "k*", markersize=10, clip_on=False
        )
        _percent_axes(axes, "Relative recall", "Precision")
        axes.set_title(report.titles[name], loc="left", pad=8)
    names = [name for name in (*_FILTERS, "unfiltered") if name in legend]
    title = None if report.judging.labels is Source.people else "Model-labelled"
    figure.legend(
        [legend[name] for name in names], names, loc="outside lower center", ncols=3 * columns, title=title
    )
    return figure


FIGURES: dict[str, Callable[[Report], Figure | None]] = {"performance": performance, "sweep": sweep_curves}


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def draw(report: Report, format: str) -> dict[str, bytes]:
    """Each figure that has something to show, by name. Equal reports give equal bytes."""
    if format not in FORMATS:
        raise InputError.unknown("figure format", format, FORMATS)
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}[format]
    drawn = {}
    with _styled():
        for name, make in FIGURES.items():
            if figure := make(report):
                buffer = io.BytesIO()
                figure.savefig(
                    buffer, format=format, dpi=300, bbox_inches="tight", pad_inches=0.03, metadata=undated
                )
                drawn[name] = buffer.getvalue()
    return drawn


def write(report: Report, folder: Path) -> list[Path]:
    """Write each figure in each format, and return the files."""
    with write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
    written = []
    for format in FORMATS:
        for name, image in draw(report, format).items():
            written.append(folder / f"{report.study}-{name}.{format}")
            with replacing(written[-1]) as draft:
                draft.write_bytes(image)
    return written
