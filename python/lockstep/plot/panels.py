"""What a picture shows, in the result's own units. Nothing here knows how it is drawn."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[np.float64]
Interval = tuple[float, float]
UNLIMITED = (-math.inf, math.inf)
# As many as there are colours that can be told apart.
MOST_CURVES = 8


class Quantity(NamedTuple):
    name: str
    unit: str = ""


class Line(NamedTuple):
    x: Values
    y: Values


class Curve(NamedTuple):
    label: str
    line: Line
    dashed: bool = False  # for one that may lie on another


class Layer(NamedTuple):
    left: float
    right: float
    name: str


@dataclass
class Chart:
    title: str
    x: Quantity
    value: Quantity
    curves: list[Curve] = field(default_factory=list)
    ordered: bool = False  # whether the curves are stages of one thing, and go from light to dark
    first_colour: int = 0
    layers: list[Layer] = field(default_factory=list)
    x_range: Interval | None = None  # by default that of the curves
    also_shows: list[Values] = field(default_factory=list)  # the axis has room for these too
    limits: Interval = UNLIMITED
    log: bool = False
    log_x: bool = False
    backdrop: tuple[Quantity, Line] | None = None  # filled behind the curves, on its own axis


@dataclass
class Map:
    title: str
    x: Quantity
    y: Quantity
    value: Quantity
    x_range: Interval
    y_range: Interval
    pixels: Values  # [row, column], from the bottom left
    layers: list[Layer] = field(default_factory=list)
    limits: Interval = UNLIMITED
    log: bool = False


class Side(NamedTuple):
    quantity: Quantity
    cells: Interval  # what the pixels cover
    ends: Interval  # what is in view

    @property
    def length(self) -> float:
        return self.ends[1] - self.ends[0]


class Mark(NamedTuple):
    """A box, a line or a point on a map."""

    kind: str  # "absorber", or a key of overlays.LOOKS
    name: str
    x: Interval
    y: Interval
    in_plane: bool = True  # or else it lies before or behind the map


class Tile(NamedTuple):
    """The map of one plane."""

    caption: str
    x: Side
    y: Side
    # As Map.pixels. They are read when they are needed, since an animation has too many to keep.
    pixels: Callable[[], Values]
    layers: list[Layer]
    contours: Values = np.empty((0, 2, 2))  # [stroke, end, x or y]
    marks: Sequence[Mark] = ()
    conductors: Values | None = None  # as the pixels, and 1 in a perfect conductor


@dataclass
class Planes:
    """Maps that share one scale of lengths, and one of colours."""

    title: str
    value: Quantity
    tiles: list[Tile]
    outlines: list[Values]  # the colours cover these values
    signed: bool  # whether zero is the middle colour even if the values have one sign
    limits: Interval = UNLIMITED
    log: bool = False
    pale: bool = False  # whether the colours are a material's, on which marks stand out


@dataclass
class Bar:
    label: str
    value: float
    note: str
    sound: bool
    marks: tuple[float, ...] = ()  # as Bars.marks names them


@dataclass
class Bars:
    """Always on a logarithmic axis. A value that has no logarithm gets only its note."""

    title: str
    value: Quantity
    bars: list[Bar]
    marks: tuple[str, ...] = ()
    limits: Interval = UNLIMITED
    log: bool = True


Panel = Chart | Map | Planes | Bars


@dataclass
class Still:
    title: str
    subtitle: str
    panels: list[Panel]  # from top to bottom


def extent(*parts: Any) -> Interval | None:
    """The least and the greatest of all finite values, if there are any."""
    values = np.concatenate([np.ravel(part) for part in ((), *parts)])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if values.size else None
