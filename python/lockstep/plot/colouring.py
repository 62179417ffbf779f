"""Chooses the colours of a map's values."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, Normalize

from . import style
from .panels import Chart, Interval, Map, Planes, Quantity, Values, extent
from .units import Multiple


def magnitudes(values: Values) -> Values:
    """What a logarithmic scale shows, on which zero has no place."""
    return np.where(values == 0, np.nan, abs(values))


def shown_quantity(panel: Chart | Map | Planes, values: Iterable[Values]) -> Quantity:
    name, unit = panel.value
    signed = panel.log and any((part < 0).any() for part in values)
    return Quantity(f"|{name}|" if signed else name, unit)


@dataclass
class Colouring:
    name: str
    unit: Multiple
    limits: Interval  # in the stored unit
    log: bool
    signed: bool  # whether the limits are opposite, with the neutral colour for zero
    pale: bool

    @property
    def ends(self) -> Interval:
        return self.limits[0] / self.unit.size, self.limits[1] / self.unit.size

    @property
    def colours(self) -> Any:
        return style.SIGNED if self.signed else style.PALE if self.pale else style.UNSIGNED

    @property
    def dark(self) -> bool:
        """Whether lines over the map must be light."""
        return not (self.signed or self.pale)

    def norm(self) -> Normalize:
        return (LogNorm if self.log else Normalize)(*self.ends)

    def shown(self, pixels: Values) -> Values:
        """On a logarithmic scale, zero takes the colour of the least value."""
        return np.clip(abs(pixels) if self.log else pixels, *self.limits) / self.unit.size


def colouring_of(panel: Map | Planes) -> Colouring:
    parts: Any = panel.pixels if isinstance(panel, Map) else panel.outlines
    signed = isinstance(panel, Planes) and panel.signed
    if panel.log:
        low, high = style.decades(map(magnitudes, parts), 0)
    else:
        found = extent(*parts) or (0, 1)
        peak = style.magnitude_of(found)
        # Zero gets the neutral colour only where the values swing about it.
        signed = signed or min(-found[0], found[1]) > 0.2 * peak
        low, high = style.padded((-peak, peak) if signed else found)
    low, high = style.limited((low, high), panel.limits)
    unit = style.multiple_of(panel.value, (low, high), panel.log)
    name = shown_quantity(panel, parts).name
    pale = isinstance(panel, Planes) and panel.pale
    return Colouring(name, unit, (low, high), panel.log, signed and low == -high, pale)
