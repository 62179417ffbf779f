"""Lays a panel's maps out in rows, all to one scale and as large as the room allows."""

from __future__ import annotations

from itertools import accumulate
from typing import NamedTuple

from .panels import Tile

# In pixels.
WIDTH, LONE_HEIGHT, HEIGHT = 768, 480, 620
BESIDE, BELOW, CAPTION = 76, 58, 20
SHORTEST_SIDE = 48


class Place(NamedTuple):
    left: float
    top: float  # downwards from the panel's
    width: float
    height: float


class Tiling(NamedTuple):
    places: list[Place]
    width: float
    height: float
    to_scale: bool  # False if a side had to be stretched to be seen


def tiling_of(tiles: list[Tile]) -> Tiling:
    sizes = [(tile.x.length, tile.y.length) for tile in tiles]
    caption = CAPTION if tiles[0].caption else 0
    # Marks and their names need larger maps.
    height, cost_of_row = (800, 1.2) if tiles[0].marks else (HEIGHT, 1.7)
    room = LONE_HEIGHT if len(tiles) == 1 else height

    def lengths(sizes: list[tuple[float, float]], columns: int) -> tuple[list[float], list[float]]:
        """The width of each column, and the height of each row."""
        rows = (sizes[start : start + columns] for start in range(0, len(sizes), columns))
        widths = [max(width for width, _ in sizes[column::columns]) for column in range(columns)]
        return widths, [max(height for _, height in row) for row in rows]

    def scale_for(columns: int) -> float:
        widths, heights = lengths(sizes, columns)
        across = (WIDTH - BESIDE * (columns - 1)) / sum(widths)
        up = (room - (BELOW + caption) * (len(heights) - 1)) / sum(heights)
        return min(across, up, LONE_HEIGHT / max(heights))

    # Another row must make the maps much larger to be worth its height.
    columns = max(
        range(1, min(len(tiles), 4) + 1),
        key=lambda columns: scale_for(columns) / cost_of_row ** -(-len(tiles) // columns),
    )
    exact = [(width * scale_for(columns), height * scale_for(columns)) for width, height in sizes]
    shown = [(max(width, SHORTEST_SIDE), max(height, SHORTEST_SIDE)) for width, height in exact]
    widths, heights = lengths(shown, columns)
    lefts = list(accumulate((width + BESIDE for width in widths), initial=0.0))
    tops = list(accumulate((height + BELOW + caption for height in heights), initial=caption))
    places = [Place(lefts[n % columns], tops[n // columns], *size) for n, size in enumerate(shown)]
    return Tiling(places, lefts[-1] - BESIDE, tops[-1] - BELOW - caption, shown == exact)
