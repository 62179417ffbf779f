"""Colours, text and scales. All is set on each artist, so matplotlib's settings stay untouched."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axis import Axis, XAxis
from matplotlib.colors import LinearSegmentedColormap

from .panels import Interval, Quantity, Values, extent
from .units import Multiple, multiple_for, power_of_ten, typeset

INK = "#24292f"
FAINT_INK = "#6a737d"
GRID_INK = "#dde1e6"
BACKDROP_INK = "#b08a3e"
BACKDROP_FILL = "#f3e5c3"
LAYER_FILLS = ("#e4ecf4", "#f5f1e8")
# Okabe and Ito's palette, which the colour-blind can tell apart, with grey for its yellow.
DISTINCT = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
UNSIGNED = colormaps["viridis"]
# ColorBrewer's RdBu, with white for zero.
SIGNED = LinearSegmentedColormap.from_list(
    "signed", ["#053061", "#2166ac", "#92c5de", "#ffffff", "#f4a582", "#b2182b", "#67001f"], 255
)
PALE = LinearSegmentedColormap.from_list("pale", ["#f7f9fb", "#b4c7dc", "#5f80a8"])
# What lies further below the greatest value is rounding, or a tail that would flatten the rest.
MOST_DECADES = 16
NOT_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def ordered_colour(number: int, count: int) -> Any:
    """From light to dark. The colour map's last colours are too pale for a line."""
    return UNSIGNED(0.85 * (1 - number / (count - 1))) if count > 1 else DISTINCT[0]


def plain(size: float = 10, colour: str = INK) -> dict[str, Any]:
    """The properties of text that is never taken for mathtext or TeX."""
    return {"fontsize": size, "color": colour, "parse_math": False, "usetex": False}


def shortened(text: str, most: int = 100) -> str:
    text = NOT_IN_XML.sub(" ", text)
    return text if len(text) <= most else text[: most - 1] + "…"


def magnitude_of(interval: Interval) -> float:
    return max(map(abs, interval))


def padded(interval: Interval | None, below: float = 0, above: float = 0) -> Interval:
    """Never without length, which could not be divided into ticks."""
    low, high = interval or (0, 1)
    magnitude = magnitude_of((low, high))
    if magnitude < sys.float_info.min:
        return -1, 1
    # The values of a run that diverged come so near the greatest float that a length can overflow.
    half = high / 2 - low / 2
    margins = (
        (magnitude / 10,) * 2 if half <= 1e-9 * magnitude else (2 * below * half, 2 * above * half)
    )
    return max(low - margins[0], -sys.float_info.max), min(high + margins[1], sys.float_info.max)


def limited(interval: Interval, limits: Interval) -> Interval:
    """The user's limits, with an end that they leave open taken from `interval`."""
    low, high = (
        given if math.isfinite(given) else end for given, end in zip(limits, interval, strict=True)
    )
    if low < high:
        return low, high
    return (
        (low, low + (abs(low) or 1))
        if math.isfinite(limits[0])
        else (high - (abs(high) / 2 or 1), high)
    )


def decades(parts: Iterable[Values], above: float) -> Interval:
    """A logarithmic axis for positive values, which shows at least the peak of each part."""
    extents = np.log10([found for found in map(extent, parts) if found] or [(0.1, 10)])
    peaks = extents[:, 1]
    high = peaks.max()
    low = max(extents.min(), min(high - MOST_DECADES, peaks.min() - 2))
    length = high - low if high - low > 1e-9 else 10
    return 10 ** max(low - 0.04 * length, -307), 10 ** np.clip(high + above * length, -306, 308.25)


def multiple_of(quantity: Quantity, interval: Interval, log: bool = False) -> Multiple:
    magnitude = magnitude_of(interval)
    multiple = multiple_for(quantity.unit, magnitude)
    if log:
        # The ticks are powers of ten already, but matplotlib fails if all are tiny or vast.
        factor_is_needless = magnitude > 1e-100 and interval[0] < 1e100
    else:
        # Ticks that differ only in their last digits read best as whole numbers.
        factor_is_needless = 1 < magnitude < 1e10 and interval[1] - interval[0] < magnitude / 100
    if factor_is_needless and "×" in multiple.symbol:
        return Multiple(typeset(quantity.unit))
    return multiple


def power_tick(value: float, position: int | None) -> str:
    digits, exponent = f"{value:.5e}".split("e")
    factor = "" if float(digits) == 1 else f"{float(digits):g}×"
    return factor + power_of_ten(int(exponent))


def dress(axis: Axis, heading: str, log_range: Interval | None = None, ink: str = "") -> None:
    """Gives an axis its heading and ticks."""
    axis.set_label_text(heading, **plain(10, ink or INK))
    axis.set_tick_params(direction="out", length=3.5, labelsize=10, colors=ink or FAINT_INK)
    axis.get_offset_text().set(fontsize=9, color=FAINT_INK)
    axis.set_minor_locator(ticker.NullLocator())
    ratio = 0 if log_range is None else math.log10(log_range[1]) - math.log10(log_range[0])
    if log_range and ratio > 30:
        # LogLocator would go on to ticks beyond the greatest float.
        low, high = np.log10(log_range)
        exponents = np.array(ticker.MaxNLocator(6, steps=[1, 2, 5]).tick_values(low, high))
        axis.set_ticks(10 ** exponents[(low <= exponents) & (exponents <= high)])
    elif ratio > 0.7:
        axis.set_major_locator(
            ticker.LogLocator(subs=(1,) if ratio > 2.2 else (1, 2, 5), numticks=9)
        )
    else:
        axis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
    if log_range is None:
        # Below a panel there is room for every digit. Beside it, they need an offset.
        formatter = ticker.ScalarFormatter(not isinstance(axis, XAxis), useMathText=False)
        formatter.set_powerlimits((-5, 10))
        axis.set_major_formatter(formatter)
    elif log_range[0] > 1e-4 and log_range[1] < 1e5:
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    else:
        axis.set_major_formatter(ticker.FuncFormatter(power_tick))
