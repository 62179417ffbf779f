"""An array's axes, and its numbers along them, without the NaN that pads a sweep."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from ..stored import Array, Stored
from .panels import UNLIMITED, Interval, Quantity, Side, Values
from .thinning import edges_of

# The coordinates of a band, and their symbols.
SPECTRAL = {"frequency": "f", "wavelength": "λ"}


def quantity_of(array: Array) -> Quantity:
    return Quantity("x" if array.path == "/x_face" else array.label, array.unit)


def numbers(array: Array, variant: int, *key: int | slice) -> Values:
    return np.asarray(array.of(variant, *key), np.float64)


def is_field(array: Array) -> bool:
    """Whether it has frames. Those of a field monitor are its frequencies."""
    return len(array.dimensions) >= 2 and (array.growth == "frames" or bool(array.monitor))


def title_of(array: Array) -> str:
    return f"{array.label} in monitor {array.monitor}" if array.monitor else array.label


def direction_of(path: str) -> str:
    """Gives "x", "y" or "z" for a coordinate of the grid's or a monitor's cells, or else ""."""
    group, _, name = path.rpartition("/")
    return name if name in ("x", "y", "z") and (not group or group.startswith("/monitors/")) else ""


def space_of(array: Array) -> dict[str, str]:
    """The names of those of its axes that run along cells, with their coordinates' paths."""
    return {name: d.coordinate for d in array.dimensions if (name := direction_of(d.coordinate))}


def axes_of(stored: Stored) -> list[str]:
    """The names of the grid's axes, if the result holds any field or field monitor."""
    return sorted(set(map(direction_of, stored.arrays)) - {""})


def is_mapped(array: Array) -> bool:
    """Whether it is drawn on planes, and not along a line."""
    return len(space_of(array)) > 1


def unpadded(array: Array, variant: int) -> int:
    """How many rows a variant has before the NaN that pads a sweep."""
    rows = range(array.dimensions[0].size)

    def is_padding(row: int) -> bool:
        return math.isnan(array.of(variant, row, *[0] * (len(array.dimensions) - 1)))

    if not (array.per_variant and rows and is_padding(rows[-1])):
        return len(rows)
    return bisect_left(rows, True, key=is_padding)


@dataclass
class Axis:
    """The part of an array's dimension that is in view."""

    coordinate: Array | None
    variant: int
    span: range
    window: Interval = UNLIMITED

    @staticmethod
    def along(coordinate: Array, variant: int) -> Axis:
        return Axis(coordinate, variant, range(unpadded(coordinate, variant)))

    @property
    def quantity(self) -> Quantity:
        return Quantity("index") if self.coordinate is None else quantity_of(self.coordinate)

    def places(self, part: slice) -> Values:
        if self.coordinate is None:
            return np.arange(part.start, part.stop, dtype=np.float64)
        return numbers(self.coordinate, self.variant, part)

    def place(self, index: int) -> float:
        return float(self.places(slice(index, index + 1))[0])

    def is_shuffled(self) -> bool:
        """Only a monitor's frequencies may be in any order."""
        if not (self.coordinate and self.coordinate.monitor and self.quantity.name in SPECTRAL):
            return False
        steps = np.diff(self.places(slice(self.span.start, self.span.stop)))
        return bool((steps > 0).any() and (steps < 0).any())

    def reach(self) -> Interval:
        """From the outer edge of the first sample to that of the last, or what the user chose."""
        ends = self.span if self.is_shuffled() else (*self.span[:2], *self.span[-2:])
        outer = sorted({self.place(index) for index in ends})
        edges = edges_of(np.array(outer or [0.0]))
        low, high = self.window
        return low if low > -math.inf else edges[0], high if high < math.inf else edges[-1]

    def narrow(self, window: Interval) -> None:
        """Keeps a sample beyond each end too, so that lines run to the edge of the panel."""
        self.window = window
        if self.is_shuffled():
            return
        sign = 1 if self.place(self.span[0]) <= self.place(self.span[-1]) else -1
        first, after = (
            bisect_left(self.span, end, key=lambda index: sign * self.place(index))
            for end in sorted(sign * end for end in window)
        )
        self.span = self.span[max(first - 1, 0) : after + 1]

    def side(self) -> Side:
        """The axis as a side of a map, which shows nothing beyond the grid."""
        cells = Axis(self.coordinate, self.variant, self.span).reach()
        ends = max(cells[0], self.window[0]), min(cells[1], self.window[1])
        return Side(self.quantity, cells, ends)
