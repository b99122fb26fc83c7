"""Orderings as SVG or GraphML, and a benchmark as a heat map."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, ElementTree, SubElement

from ..errors import InputError
from ..plurals import counted
from ..storage import replacing

if TYPE_CHECKING:
    from .benchmark import Benchmark
    from .ordering import Ordering

ORDERING_FORMATS = ("svg", "graphml")
HEAT_MAP_FORMATS = ("svg", "png", "pdf")

_LINE, _INDENT, _LETTER = 26, 28, 8


def format_of(path: Path, formats: Sequence[str]) -> str:
    """The one of `formats` that a file's name asks for."""
    if (suffix := path.suffix.lower().lstrip(".")) not in formats:
        raise InputError(f"Cannot tell what to write to {path}. End its name in .{' or .'.join(formats)}.")
    return suffix


def write_ordering(ordering: "Ordering", path: Path) -> None:
    """Write a hierarchy as `.svg` or `.graphml`."""
    import networkx

    format = format_of(path, ORDERING_FORMATS)
    with replacing(path) as draft, draft.open("wb") as file:
        if format == "svg":
            ElementTree(_svg(ordering)).write(file, "utf-8", xml_declaration=True)
        else:
            networkx.write_graphml_xml(ordering.to_networkx(), file)


def _svg(ordering: "Ordering") -> Element:
    """One item a line, which suits sentences as well as words. A dashed line leads to a second parent."""
    from rich.cells import cell_len

    lines = list(ordering.tree())
    places = {
        placed.item: (16 + len(lead) // 3 * _INDENT, row * _LINE)
        for row, (lead, placed) in enumerate(lines, 1)
    }
    width = max(x + 24 + _LETTER * cell_len(item) for item, (x, _) in places.items())
    size = {"width": str(width), "height": str((len(lines) + 1) * _LINE)}
    svg = Element(
        "svg", size | {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif", "font-size": "14"}
    )
    SubElement(svg, "rect", size, fill="white")
    for _, placed in lines:
        x, y = places[placed.item]
        for number, (left, top) in enumerate(places[parent] for parent in placed.parents):
            route = f"M{left} {top}Q0 {(top + y) // 2} {x} {y}" if number else f"M{left} {top}V{y}H{x}"
            SubElement(
                svg,
                "path",
                {"stroke-dasharray": "3" if number else "none"},
                d=route,
                fill="none",
                stroke="#999",
            )
    for item, (x, y) in places.items():
        SubElement(svg, "circle", cx=str(x), cy=str(y), r="4", fill="#0072B2")
        SubElement(svg, "text", x=str(x + 10), y=str(y + 5)).text = item
    return svg


def write_heat_map(benchmark: "Benchmark", path: Path) -> None:
    """Write the accuracy of each measure at each level, above that of the other methods. White is a coin's."""
    import matplotlib
    from matplotlib.figure import Figure

    format = format_of(path, HEAT_MAP_FORMATS)
    grid = benchmark.grid()
    levels = list(next(iter(grid.values()), ["accuracy"]))
    others = {result.method: result["accuracy"] or 0.0 for result in benchmark.results if not result.level}
    cells = [list(row.values()) for row in grid.values()] + [
        [value] * len(levels) for value in others.values()
    ]
    with matplotlib.rc_context({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "lexent"}):
        figure = Figure(figsize=(4.6, 1.2 + 0.3 * len(cells)), layout="constrained")
        axes = figure.subplots()
        figure.colorbar(axes.imshow(cells, cmap="RdBu", vmin=0, vmax=1, aspect="auto"), label="Accuracy")
        axes.set_xticks(range(len(levels)), levels)
        axes.set_yticks(range(len(cells)), [*(f"AISs, {name}" for name in grid), *others])
        axes.xaxis.tick_top()
        axes.axhline(len(grid) - 0.5, color="black")
        axes.set_title(counted(len(benchmark.dataset.pairs), "pair"))
        for row, values in enumerate(cells):
            for column, value in (
                enumerate(values) if row < len(grid) else [((len(levels) - 1) / 2, values[0])]
            ):
                colour = "white" if abs(value - 0.5) > 0.3 else "black"
                axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour)
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
        with replacing(path) as draft:
            figure.savefig(draft, format=format, dpi=200, metadata=undated)
