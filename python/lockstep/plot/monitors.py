"""What there is to draw of each monitor: its power, or real parts of its complex fields."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from ..stored import Array, ComplexValues, Stored, escaped
from . import names
from .axis import SPECTRAL, direction_of, is_mapped, numbers
from .panels import MOST_CURVES
from .sections import overlaid

MOST_FIELD_MONITORS = 4
LABELS = {"re": "Re {}", "im": "Im {}", "abs": "|{}|"}
# Along each axis, these many cells tell which component is the strongest.
SAMPLES = 24


class Magnitudes:
    """Stands for a NumPy array of a complex one's magnitudes."""

    def __init__(self, values: ComplexValues) -> None:
        self._values = values
        self.shape = values.shape
        self.dtype = values.real.values.dtype

    def __getitem__(self, key: tuple[Any, ...]) -> Any:
        return abs(self._values[key])


def drawable(stored: Stored) -> Stored:
    """Adds an `_abs` to each `_re` and `_im`, and lays monitors along the band as it was given."""
    bands = names.monitor_bands(stored.config)
    arrays = {}
    for path in stored.paths("/monitors"):
        array = stored.arrays[path]
        if array.label in SPECTRAL or direction_of(path):
            continue
        if (band := f"{array.group}/{bands.get(array.monitor)}") in stored.arrays:
            first = dataclasses.replace(array.dimensions[0], coordinate=band)
            array = dataclasses.replace(array, dimensions=(first, *array.dimensions[1:]))
        arrays[path] = array
        component, _, part = array.label.rpartition("_")
        if part in LABELS:
            arrays[path] = dataclasses.replace(array, name=LABELS[part].format(component))
        if part == "re":
            stem = f"{array.group}/{component}"
            values, name = Magnitudes(stored.require(stem).values), LABELS["abs"].format(component)
            arrays[f"{stem}_abs"] = dataclasses.replace(
                array, path=f"{stem}_abs", name=name, values=values
            )
    return overlaid(stored, arrays)


def groups_of(stored: Stored) -> list[str]:
    """The monitors' paths, in the config's order."""
    found = dict.fromkeys(path.rpartition("/")[0] for path in stored.paths("/monitors"))
    listed = (f"/monitors/{escaped(name)}" for name in names.monitor_bands(stored.config))
    return [group for group in dict.fromkeys([*listed, *found]) if group in found]


def strength_of(array: Array, variant: int) -> float:
    key = (slice(None, None, -(-dimension.size // SAMPLES)) for dimension in array.dimensions)
    return float(np.nansum(numbers(array, variant, *key) ** 2))


def chief_component(stored: Stored, group: str, variant: int) -> str:
    """The path of p, or of what points out of a 2D grid, or else of the strongest of E."""
    stems = [path.removesuffix("_abs") for path in stored.paths(group) if path.endswith("_abs")]
    wanted = ("Ex", "Ey", "Ez") if f"{group}/z" in stored.arrays else ("E", "Ez", "Hz")
    chief = [stem for stem in stems if stem.rpartition("/")[2] in ("p", *wanted)] or stems
    if len(chief) == 1:
        return chief[0]
    return max(chief, key=lambda stem: strength_of(stored.arrays[f"{stem}_abs"], variant))


def chief_of(stored: Stored, group: str, variant: int, log: bool) -> Array:
    """A map shows the waves in the real part. A curve or a logarithm shows the magnitude."""
    if power := stored.arrays.get(f"{group}/power"):
        return power
    stem = chief_component(stored, group, variant)
    real = stored.arrays[f"{stem}_re"]
    return real if is_mapped(real) and not log else stored.arrays[f"{stem}_abs"]


def overview(stored: Stored, variant: int, log: bool) -> list[Array]:
    """The first few flux monitors, and then the first few field monitors."""
    groups = groups_of(stored)
    fluxes = [group for group in groups if f"{group}/power" in stored.arrays]
    fields = [group for group in groups if f"{group}/power" not in stored.arrays]
    shown = fluxes[:MOST_CURVES] + fields[:MOST_FIELD_MONITORS]
    return [chief_of(stored, group, variant, log) for group in shown]


def named(stored: Stored, name: str, variant: int, log: bool) -> list[Array]:
    """What "monitors", "monitors/NAME", "NAME" or "monitors/NAME/Ez" stands for, if anything."""
    if found := stored.find(name):
        is_complex = isinstance(found.values, ComplexValues)
        return [stored.arrays[f"{found.path}_{part}"] for part in ("re", "abs") if is_complex]
    path = "/" + name.strip("/")
    if path == "/monitors":
        return overview(stored, variant, log)
    groups = groups_of(stored)
    candidates = [path, f"/monitors/{escaped(name.removeprefix('/').removeprefix('monitors/'))}"]
    for group in candidates[:1] if stored.paths(path) else candidates:
        if group in groups:
            return [chief_of(stored, group, variant, log)]
    return []
