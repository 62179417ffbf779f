"""The picture of `lockstep check --plot`, from the JSON that api/check_picture.cpp writes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .contours import contours_of
from .fits import fit_panels
from .panels import Mark, Panel, Planes, Quantity, Side, Still, Tile, Values, extent
from .planes import MOST_FIELDS
from .units import with_unit

Json = dict[str, Any]


def side_of(axis: Json, unit: str) -> Side:
    cells = axis["from"], axis["to"]
    return Side(Quantity(axis["name"], unit), cells, extent(cells, axis["absorbers"]) or cells)


def centres_of(side: Side, count: int) -> Values:
    return np.interp(np.arange(count) + 0.5, (0, count), side.cells)


def marks_of(grid: Json, section: Json, x: Side, y: Side, spacing: float) -> list[Mark]:
    across, up = section["axes"]
    marks = [Mark("absorber", "", ends, y.ends) for ends in grid["axes"][across]["absorbers"]]
    marks += [Mark("absorber", "", x.ends, ends) for ends in grid["axes"][up]["absorbers"]]
    if grid["plane_wave"] and across == 0:
        tip = max(x.cells[0], x.ends[0] + x.length / 8)
        marks += [Mark("wave", "", (x.ends[0], tip), (at, at)) for at in centres_of(y, 3)]
    for place in grid["places"]:
        ends = list(zip(place["from"], place["to"], strict=True))
        in_plane = True
        if section["at"] is not None:
            low, high = ends[3 - across - up]
            in_plane = low - 0.51 * spacing <= section["at"] <= high + 0.51 * spacing
        marks.append(Mark(place["kind"], place["name"], ends[across], ends[up], in_plane))
    return marks


def tile_of(grid: Json, section: Json, maps: dict[str, Values]) -> Tile:
    """All of a section but its colours."""
    x, y = (side_of(grid["axes"][axis], grid["unit"]) for axis in section["axes"])
    rows, columns = next(iter(maps.values())).shape if maps else (1, 1)
    caption = ""
    if section["at"] is not None:
        other = grid["axes"][3 - sum(section["axes"])]
        caption = f"{other['name']} = {with_unit(section['at'], grid['unit'])}"
    contours = contours_of(maps, centres_of(x, columns), centres_of(y, rows))
    marks = marks_of(grid, section, x, y, (x.cells[1] - x.cells[0]) / columns if maps else 0)
    blank = np.full((1, 1), np.nan)
    return Tile(caption, x, y, blank.copy, [], contours, marks, maps.get("pec"))


def unmarked(tile: Tile) -> Tile:
    x, y = (side._replace(ends=side.cells) for side in (tile.x, tile.y))
    return tile._replace(x=x, y=y, marks=())


def grid_panels(grid: Json) -> list[Panel]:
    """A panel for each property that varies, or else for the first. The first has the marks."""
    sections = [
        {own["name"]: np.array(own["values"], float).T for own in section["maps"]}
        for section in grid["sections"]
    ]
    tiles = [tile_of(grid, *pair) for pair in zip(grid["sections"], sections, strict=True)]
    units = {own["name"]: own["unit"] for own in grid["sections"][0]["maps"]}
    extents = {name: extent(*(maps[name] for maps in sections)) or (0, 0) for name in units}
    properties = [name for name in units if name not in ("shapes", "pec")]
    varying = [name for name in properties if not math.isclose(*extents[name], rel_tol=1e-6)]
    panels: list[Panel] = []
    for name in varying[:MOST_FIELDS] or properties[:1]:
        own = [t._replace(pixels=maps[name].copy) for t, maps in zip(tiles, sections, strict=True)]
        panel = Planes(name, Quantity(name, units[name]), own, [np.array(extents[name])], False)
        panel.pale = True
        if not varying:
            panel.limits = extents[name][0], math.inf
        panels.append(panel)
        tiles = list(map(unmarked, tiles))
    return panels or [Planes("Grid", Quantity(""), tiles, [], False, pale=True)]


def still_of_check(given: Json) -> Still:
    fits, grid = fit_panels(given["fits"]), given["grid"]
    about_fits = "The misfit is the distance in n + ik."
    if grid is None:
        return Still("Fitted refractive indices", about_fits, fits)
    facts = [grid["equation"], grid["plane_wave"], about_fits if fits else ""]
    subtitle = "  ·  ".join(filter(None, facts))
    return Still("Materials on the grid", subtitle, grid_panels(grid) + fits)
