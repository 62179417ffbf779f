"""Units in the multiple that suits a value: nm, fs, h, eV."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError

ELECTRONVOLT = 1.602176634e-19
HOUR = 3600.0
DAY = 24 * HOUR
PREFIXES = dict(enumerate(["a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T"], start=-6))
# A prefix on these scales a unit that starts with them as it says, and is customary.
TAKES_PREFIX = re.compile(r"(m|s|V|A|W|J|Pa|eV|Hz)($|[/ ])")
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Multiple:
    """A unit as a picture shows it, and its size in the stored unit."""

    symbol: str
    size: float = 1.0

    def heading(self, name: str) -> str:
        return f"{name} ({self.symbol})" if self.symbol else name

    def text(self, value: float, digits: int = 4) -> str:
        space = " " if self.symbol and not self.symbol.startswith("×") else ""
        return f"{value / self.size:.{digits}g}{space}{self.symbol}"


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(SUPERSCRIPTS)


def typeset(unit: str) -> str:
    """Gives "W/m²" for "W/m2"."""
    raised = re.sub(r"(?<=[ms])[23]", lambda power: power[0].translate(SUPERSCRIPTS), unit)
    return "" if unit == "1" else raised.replace("deg", "°")


def multiple_for(unit: str, magnitude: float) -> Multiple:
    """The multiple in which values up to `magnitude` read well."""
    symbol, size = typeset(unit), 1.0
    if not sys.float_info.min <= magnitude < math.inf:
        return Multiple(symbol)
    if unit == "s" and magnitude >= 2 * HOUR:
        return Multiple("d", DAY) if magnitude > 10 * DAY else Multiple("h", HOUR)
    if unit == "J" and magnitude < 1e6 * ELECTRONVOLT:
        symbol, size = "eV", ELECTRONVOLT
        magnitude /= size
    # A prefix comes in only from 2, so that a range of 1200 nm is not shown in micrometres.
    thousands = math.floor(math.log10(magnitude / 2) / 3)
    if unit == "1/m" and -1 <= thousands <= 5:
        return Multiple(f"1/{PREFIXES[-thousands - 1]}m", 1e3 ** (thousands + 1))
    if unit == "m2" and 1e-20 <= magnitude < 0.01:
        power = math.floor(math.log10(magnitude * 100) / 6)
        return Multiple(f"{PREFIXES[power]}m²", 1e6**power)
    # Lengths and times are quoted in small multiples sooner than most things, and never in large.
    basic = unit in ("m", "s")
    if (0.7 if basic else 0.01) <= magnitude < 1e4:
        return Multiple(symbol, size)
    if TAKES_PREFIX.match(symbol) and thousands in PREFIXES and not (basic and thousands >= 0):
        return Multiple(PREFIXES[thousands] + symbol, size * 1e3**thousands)
    exponent = math.floor(math.log10(magnitude))
    return Multiple(f"×{power_of_ten(exponent)} {symbol}".strip(), size * 10.0**exponent)


def with_unit(value: float, unit: str) -> str:
    return multiple_for(unit, abs(value)).text(value)


def with_one_unit(values: Sequence[float], unit: str) -> list[str]:
    """Labels for a legend: all in one multiple, and with enough digits to tell them apart."""
    multiple = multiple_for(unit, max(map(abs, values), default=0))
    for digits in range(4, 18):
        labels = [multiple.text(value, digits) for value in values]
        if len(set(labels)) == len(set(values)):
            break
    return labels


def number_in(given: Any, unit: str, what: str) -> float:
    """Reads a number in `unit`, or a text such as "400 nm" in any multiple that an axis shows.

    `what` leads up to the number in an error.
    """
    sizes = {"": 1.0, unit: 1.0}
    bases = {unit: 1.0, "eV": ELECTRONVOLT} if unit == "J" else {unit: 1.0}
    for base, size in bases.items():
        if TAKES_PREFIX.match(base):
            sizes |= {prefix + base: size * 1e3**power for power, prefix in PREFIXES.items()}
            sizes |= {"u" + base: size * 1e-6, "c" + base: size * 1e-2}
    if unit == "m2":
        areas = {"n": 1e-18, "u": 1e-12, "µ": 1e-12, "m": 1e-6, "c": 1e-4}
        sizes |= {prefix + unit: size for prefix, size in areas.items()}
    if unit == "s":
        sizes |= {"min": 60.0, "h": HOUR, "d": DAY}
    found = re.fullmatch(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*?)\s*", str(given))
    if found is None or found[2] not in sizes:
        measure = f" in {unit}, or with a multiple of it" if unit not in ("", "1") else ""
        raise InputError(f"{what} {given!r}; give a number{measure}")
    return float(found[1]) * sizes[found[2]]
