"""Finds the edges of shapes, and the steps between materials, in maps of a plane's cells."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from .panels import Values

# Of the change over four cells, a step has half or more in two of them, and a slope a third.
LEAST_STEP = 0.45
# A map that steps in more squares than these, and in this share of all, is a texture.
MOST_STEPS, MOST_SHARE = 200, 0.3
ROUNDING = 1e-5


def corners_of(cells: Any) -> Any:
    """[corner, row, column] of the squares between four cells' centres, anticlockwise."""
    return np.stack([cells[:-1, :-1], cells[:-1, 1:], cells[1:, 1:], cells[1:, :-1]])


def around(cells: Values, pick: np.ufunc) -> Values:
    """For each square, the extreme of the 4 x 4 cells round it, or of the nearest that exist."""
    for _ in range(2):
        count = len(cells)
        first = np.clip(np.arange(count - 1) - 1, 0, max(count - 4, 0))
        cells = pick.reduce([cells[np.minimum(first + k, count - 1)] for k in range(4)]).T
    return cells


def steps_in(cells: Values) -> Values:
    """For each square, the level half way up a step that it holds, or else NaN."""
    low, high = around(cells, np.fmin), around(cells, np.fmax)
    corners = corners_of(cells)
    least, greatest, level = corners.min(axis=0), corners.max(axis=0), (low + high) / 2
    steep = greatest - least > LEAST_STEP * (high - low) + ROUNDING * np.nanmax(abs(cells))
    steep &= (least <= level) & (level < greatest)
    if steep.sum() > max(MOST_STEPS, MOST_SHARE * np.isfinite(least).sum()):
        steep[:] = False
    return np.where(steep, level, np.nan)


def strokes_of(cells: Values, levels: Values) -> Values:
    """Marching squares, with a level for each. It gives [stroke, end, column or row]."""
    rows, columns = np.nonzero(np.isfinite(levels))
    heights = corners_of(cells)[:, rows, columns].T - levels[rows, columns, None]
    after = np.roll(heights, -1, axis=1)
    square, side = np.nonzero((heights > 0) != (after > 0))
    share = heights[square, side] / (heights[square, side] - after[square, side])
    offsets = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    within = offsets[side] + share[:, None] * (offsets[side + 1] - offsets[side])
    ends = np.stack([columns[square], rows[square]], axis=1) + within
    # A contour through a square at the rim goes on beyond the last cell's centre.
    last = np.array(cells.shape[::-1]) - 1
    return np.reshape(ends + 0.5 * (ends == last) - 0.5 * (ends == 0), (-1, 2, 2))


def contours_of(maps: Mapping[str, Values], x: Values, y: Values) -> Values:
    """Each map is [y, x], under its name in /material. This gives [stroke, end, x or y]."""
    strokes = [np.empty((0, 2, 2))]
    if min(x.size, y.size) < 2:
        return strokes[0]
    filled = maps.get("shapes", np.zeros((y.size, x.size)))
    if filled.any():
        # A shape that is thinner than a cell fills less than half of any.
        peak = around(filled, np.fmax)
        level = np.where(peak > 0.5, 0.5, peak / 2)
        strokes.append(strokes_of(filled, np.where(peak > ROUNDING, level, np.nan)))
    # The cells on a shape's edge are left out, so that no edge is found twice.
    for region in (filled > 1 - ROUNDING, filled < ROUNDING):
        free = np.ones((y.size - 1, x.size - 1), bool)
        for name in sorted(set(maps) - {"shapes"}):
            cells = np.where(region, maps[name], np.nan)
            if np.isfinite(cells).any() and np.nanmin(cells) < np.nanmax(cells):
                levels = np.where(free, steps_in(cells), np.nan)
                strokes.append(strokes_of(cells, levels))
                free &= np.isnan(levels)
    return np.concatenate(strokes) * (x[1] - x[0], y[1] - y[0]) + (x[0], y[0])
