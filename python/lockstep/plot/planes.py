"""The maps of what lies on a 2D or 3D grid: one plane, or three through a volume."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from functools import partial
from itertools import combinations

import numpy as np

from ..stored import Array
from .axis import Axis, axes_of, is_field, quantity_of, space_of, title_of, unpadded
from .contours import contours_of
from .panels import MOST_CURVES, Planes, Side, Tile, Values, extent
from .sections import cuts_of, place_text, section_of, where
from .thinning import PIECE
from .view import View

# Cells along each side of a map, which are about as many as it has pixels.
MOST_CELLS = {2: 768, 3: 384}
MOST_FIELDS = 4


def shown_cells(span: range, most: int, kept: int) -> range:
    """At most `most` of the cells, evenly spaced, and in step with the one that must be kept."""
    step = -(-len(span) // most)
    return span[(kept - span.start) % step :: step]


def pixels_of(
    plane: Array, variant: int, frame: tuple[int, ...], columns: range, rows: range
) -> Values:
    # HDF5 reads a whole line much sooner than a part of its values.
    along = slice(rows[0], rows[-1] + 1, rows.step if rows.step > PIECE // 64 else 1)
    count = max(PIECE * along.step // (along.stop - along.start), 1)
    pixels = np.empty((len(rows), len(columns)))
    for start in range(0, len(columns), count):
        part = columns[start : start + count]
        block = plane.of(variant, *frame, slice(part[0], part[-1] + 1, part.step), along)
        pixels[:, start : start + count] = block[:, :: rows.step // along.step].T
    pixels[np.isinf(pixels)] = np.nan
    return pixels


def tiles_of(
    view: View,
    array: Array,
    variant: int,
    frame: tuple[int, ...] = (),
    through: Mapping[str, int] | None = None,
) -> list[Tile]:
    """A map for each pair of axes. They meet in one cell, by default the middle one in view."""
    axes: dict[str, Axis] = view.space(array, variant)
    middles = {name: axis.span[len(axis.span) // 2] for name, axis in axes.items()}
    centre = middles | {n: cell for n, cell in (through or {}).items() if cell in axes[n].span}
    tiles = []
    for pair in combinations(axes, 2):
        others = [name for name in axes if name not in pair]
        plane = section_of(array, {name: partial(centre_of, centre[name]) for name in others})
        cells = (shown_cells(axes[name].span, MOST_CELLS[len(axes)], centre[name]) for name in pair)
        sides = axes[pair[0]].side(), axes[pair[1]].side()
        cuts = [*cuts_of(view.stored, array, variant), *((axes[n], centre[n]) for n in others)]
        places = tuple((axis.quantity.name, axis.place(cell)) for axis, cell in cuts)
        if (key := (variant, sides, places)) not in view.contours:
            view.contours[key] = material_contours(view, variant, sides, dict(places))
        # A shape may hide a part of a layer's edge, and the contours show the rest.
        layered = pair[0] == "x" and "/material/shapes" not in view.whole.arrays
        tiles.append(
            Tile(
                ", ".join(place_text(axes[name], centre[name]) for name in others),
                *sides,
                partial(pixels_of, plane, variant, frame, *cells),
                view.layers_of(variant) if layered else [],
                view.contours[key],
            )
        )
    return tiles


def material_contours(
    view: View, variant: int, sides: tuple[Side, Side], places: Mapping[str, float]
) -> Values:
    """Those of the plane that lies at `places` along the other axes, if its cells are stored."""
    arrays, none = view.whole.arrays, np.empty((0, 2, 2))
    maps = [arrays[path] for path in view.whole.paths("/material")]
    if not maps:
        return none
    axes = {name: Axis.along(arrays[path], variant) for name, path in space_of(maps[0]).items()}
    if any(len(axes[side.quantity.name].span) < 2 for side in sides):
        return none
    spans, centres = [], []
    for side in sides:
        axis = axes[side.quantity.name]
        spacing = axis.place(1) - axis.place(0)
        axis.narrow(side.ends)
        spans.append(span := shown_cells(axis.span, MOST_CELLS[2], 0))
        centres.append(axis.places(slice(span.start, span.stop, span.step)))
    cells = {}
    for name, place in places.items():
        axis = axes[name]
        step = axis.place(1) - axis.place(0) if len(axis.span) > 1 else spacing
        cell = min(max(round((place - axis.place(0)) / step + 1e-6), 0), len(axis.span) - 1)
        if abs(axis.place(cell) - place) > step:
            return none
        cells[name] = partial(centre_of, cell)
    planes = {own.label: pixels_of(section_of(own, cells), variant, (), *spans) for own in maps}
    return contours_of(planes, *centres)


def centre_of(cell: int, variant: int) -> int:
    return cell


def outline_of(tile: Tile) -> Values:
    """What a colour scale must know of a map: its extremes, and the least magnitude."""
    pixels = tile.pixels()
    return np.array([*(extent(pixels) or ()), *(extent(abs(pixels[pixels != 0])) or ())[:1]])


def planes_of(view: View, array: Array, title: str, tiles: list[Tile]) -> Planes:
    pale = array.group == "/material"
    swings = view.stored.attrs.get("equation") in ("wave", "maxwell")
    swings &= not pale and not array.path.endswith("_abs")
    return Planes(title, quantity_of(array), tiles, list(map(outline_of, tiles)), swings, pale=pale)


def name_of(view: View, array: Array) -> str:
    which = f" of variant {view.variant}" if array.per_variant else ""
    return title_of(array) + which + where(view.stored, array, view.variant)


def frame_planes(view: View, field: Array, frames: list[int]) -> list[Planes]:
    """A panel for each frame. All have the same colours."""
    panels = []
    for frame, label in zip(frames, view.frame_labels(field, frames), strict=True):
        tiles = tiles_of(view, field, view.variant, (frame,))
        panels.append(planes_of(view, field, f"{name_of(view, field)}, {label}", tiles))
    outlines = [outline for panel in panels for outline in panel.outlines]
    return [dataclasses.replace(panel, outlines=outlines) for panel in panels]


def field_planes(view: View, array: Array) -> list[Planes]:
    """The last frame, or a monitor's middle one, or those that the user chose."""
    if not is_field(array):
        return [planes_of(view, array, name_of(view, array), tiles_of(view, array, view.variant))]
    frames = view.still_frames(array, MOST_CURVES)
    if not view.choice.frames:
        frames = [unpadded(array, view.variant) // 2] if array.monitor and frames else frames[-1:]
    if len(frames) < 2 or len(space_of(array)) == 3:
        return frame_planes(view, array, frames)
    tiles = [
        tiles_of(view, array, view.variant, (frame,))[0]._replace(caption=label)
        for frame, label in zip(frames, view.frame_labels(array, frames), strict=True)
    ]
    return [planes_of(view, array, name_of(view, array), tiles)]


def chief_fields(view: View) -> list[Array]:
    """A custom equation's first few; Maxwell's E, or in 2D what points out of the plane."""
    fields = view.fields()
    equation = view.stored.attrs.get("equation")
    if equation != "maxwell":
        return fields[: MOST_FIELDS if equation == "custom" else 1]
    wanted = ("Ex", "Ey", "Ez") if "z" in axes_of(view.stored) else ("Ez", "Hz")
    return [field for field in fields if field.label in wanted] or fields[:1]
