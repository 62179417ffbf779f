"""Draws what lies over a map: contours, conductors, absorbers, sources, monitors and probes."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch, Rectangle
from matplotlib.path import Path

from . import style
from .colouring import Colouring
from .panels import Mark, Planes, Tile, Values
from .units import Multiple

LEGEND_HEIGHT = 44
MOST_NAMES = 16
CONDUCTOR = "#3b3f45"
ABSORBER: dict[str, Any] = {
    "facecolor": style.BACKDROP_FILL,
    "edgecolor": style.BACKDROP_INK,
    "hatch": "///",
    "linewidth": 0,
    "alpha": 0.6,
}
ELSEWHERE: dict[str, Any] = {"linestyle": ":", "markerfacecolor": "none"}


class Look(NamedTuple):
    label: str
    colour: str
    marker: str


LOOKS = {
    "wave": Look("plane wave", style.DISTINCT[1], ">"),
    "source": Look("source", style.DISTINCT[1], "o"),
    "flux": Look("flux monitor", style.DISTINCT[2], "D"),
    "field": Look("field monitor", "#a23b97", "s"),
    "probe": Look("probe", style.INK, "X"),
}


def line_look(kind: str) -> dict[str, Any]:
    return {"color": LOOKS[kind].colour, "linewidth": 1.8, "markersize": 7, "linestyle": "-"}


def legend_handles(panel: Planes) -> list[Any]:
    marks = [mark for tile in panel.tiles for mark in tile.marks]
    kinds = {mark.kind for mark in marks}
    handles: list[Any] = [
        Line2D([], [], label=look.label, marker=look.marker, **line_look(kind))
        for kind, look in LOOKS.items()
        if kind in kinds
    ]
    if "absorber" in kinds:
        handles.append(Patch(label="absorber", **ABSORBER))
    if any(tile.conductors is not None for tile in panel.tiles):
        handles.append(Patch(label="perfect conductor", color=CONDUCTOR))
    if not all(mark.in_plane for mark in marks):
        look = {"color": style.FAINT_INK, "marker": "o"} | ELSEWHERE
        handles.append(Line2D([], [], label="off this plane", **look))
    return handles


def draw_contours(axes: Axes, strokes: Values, colouring: Colouring) -> None:
    codes = np.tile([Path.MOVETO, Path.LINETO], len(strokes))
    ink = "white" if colouring.dark else style.INK
    look: dict[str, Any] = {"color": ink, "linewidth": 0.9, "capstyle": "butt", "snap": False}
    # add_patch would go through the strokes one by one, to find limits that are set already.
    axes.add_artist(PathPatch(Path(strokes.reshape(-1, 2), codes), fill=False, zorder=2, **look))


def draw_places(axes: Axes, kind: str, marks: list[Mark], in_plane: bool) -> None:
    """There may be thousands, so all points are one artist, and all boxes another."""
    look = line_look(kind) | ({} if in_plane else ELSEWHERE) | {"clip_on": False, "zorder": 4}
    boxes = np.array([(*mark.x, *mark.y) for mark in marks])
    wide, tall = boxes[:, 0] < boxes[:, 1], boxes[:, 2] < boxes[:, 3]
    if len(points := boxes[~wide & ~tall]):
        axes.plot(*points[:, ::2].T, **look | {"marker": LOOKS[kind].marker, "linestyle": ""})
    if (wide | tall).any():
        rims = np.full((len(boxes), 6, 2), np.nan)
        rims[:, :5] = boxes[:, [(0, 2), (1, 3), (1, 3), (1, 3), (1, 3)]]
        rims[wide & tall, :5] = boxes[wide & tall][:, [(0, 2), (1, 2), (1, 3), (0, 3), (0, 2)]]
        axes.plot(*rims[wide | tall].reshape(-1, 2).T, marker="", **look)


def name_places(axes: Axes, marks: list[Mark]) -> None:
    """A name stands by its mark's top, towards the middle, and below any that it would cover."""
    taken: list[tuple[float, float, float]] = []
    for mark in marks:
        name = style.shortened(mark.name, 20)
        corner = mark.x[0], mark.y[1]
        x, y = axes.transData.transform(corner)
        width = 7 * len(name)
        left = x + 7 if x + 7 + width < axes.bbox.x1 else x - 7 - width
        top = y - 5 if y - 20 > axes.bbox.y0 else y + 18
        while any(a < left + width and left < b and abs(top - at) < 13 for a, b, at in taken):
            top -= 14
        taken.append((left, left + width, top))
        axes.annotate(
            name,
            corner,
            (7 if left > x else -7, top - y),
            textcoords="offset pixels",
            ha="left" if left > x else "right",
            va="top",
            zorder=5,
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.8},
            **style.plain(9, LOOKS[mark.kind].colour),
        )


def draw_overlays(axes: Axes, tile: Tile, unit: Multiple, colouring: Colouring) -> None:
    if tile.conductors is not None:
        axes.imshow(
            np.where(tile.conductors > 0, 1, np.nan),
            cmap=ListedColormap([CONDUCTOR]),
            extent=axes.images[0].get_extent(),
            origin="lower",
            aspect="auto",
            interpolation="nearest",
        )
    if len(tile.contours):
        draw_contours(axes, tile.contours / unit.size, colouring)
    if tile.marks:
        (left, right), (bottom, top) = np.divide([tile.x.cells, tile.y.cells], unit.size)
        rim: dict[str, Any] = {"fill": False, "color": style.FAINT_INK, "linewidth": 0.6}
        axes.add_artist(Rectangle((left, bottom), right - left, top - bottom, **rim))
    places = []
    for mark in tile.marks:
        (left, right), (bottom, top) = np.divide([mark.x, mark.y], unit.size)
        if mark.kind == "absorber":
            axes.add_artist(Rectangle((left, bottom), right - left, top - bottom, **ABSORBER))
        elif mark.kind == "wave":
            arrow = {"arrowstyle": "-|>", "color": LOOKS["wave"].colour, "linewidth": 1.8}
            axes.annotate("", (right, top), (left, top), arrowprops=arrow, annotation_clip=False)
        else:
            places.append(mark._replace(x=(left, right), y=(bottom, top)))
    for kind, in_plane in dict.fromkeys((mark.kind, mark.in_plane) for mark in places):
        alike = [mark for mark in places if (mark.kind, mark.in_plane) == (kind, in_plane)]
        draw_places(axes, kind, alike, in_plane)
    if len(places) <= MOST_NAMES:
        name_places(axes, places)
