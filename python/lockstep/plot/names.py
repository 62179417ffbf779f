"""What only the config knows: the layers' names, and the order of probes, monitors and fields."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

ESCAPE = re.compile(r"\\(x|.)")
SCALAR = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s"{}\[\],:][^"{}\[\],:]*')


def as_json(scalar: re.Match[str]) -> str:
    if not scalar[0].startswith('"'):
        return json.dumps(scalar[0])
    return ESCAPE.sub(lambda escape: "\\u00" if escape[1] == "x" else escape[0], scalar[0])


def section(config: str, name: str) -> list[dict[str, Any]]:
    """A section's maps, with every scalar as text.

    io/config/resolved_yaml.cpp writes each map on one line, and as JSON but for some quotes.
    """
    found = re.search(rf"^{name}:(?: (\{{.*)|((?:\n  - .*)+))", config, re.MULTILINE)
    if found is None:
        return []
    lines = [found[1]] if found[1] else found[2].split("\n  - ")[1:]
    try:
        return [json.loads(SCALAR.sub(as_json, line)) for line in lines]
    except ValueError:
        return []


def probe_names(config: str) -> list[str]:
    return [probe["name"] for probe in section(config, "probes") if "name" in probe]


def monitor_bands(config: str) -> dict[str, str]:
    """For each monitor, whether it was given by "wavelength" or by "frequency"."""
    return {
        monitor["name"]: "wavelength" if "wavelengths" in monitor else "frequency"
        for monitor in section(config, "monitors")
        if "name" in monitor
    }


def field_names(config: str) -> list[str]:
    """Those of a custom equation."""
    return [name for key in ("update", "rates") for stage in section(config, key) for name in stage]


def layer_names(config: str, count: int, swept: Mapping[str, float]) -> list[str]:
    """A name for each of `count` layers, which is "" where there is none or it cannot be told."""
    parameters = {k: v for given in section(config, "parameters") for k, v in given.items()}
    parameters.update(swept)

    def expanded(items: list[dict[str, Any]], inherited: str) -> list[str | None]:
        """None stands for a group whose `repeat` is a formula."""
        names: list[str | None] = []
        for item in items:
            name = item.get("name", inherited)
            if "layers" not in item:
                names.append(name)
                continue
            repeat = item.get("repeat", "1")
            try:
                times = min(int(float(parameters.get(repeat, repeat))), count + 1)
                names += (expanded(item["layers"], name) * times)[: count + 1]
            except ValueError:
                names.append(None)
        return names

    names = expanded(section(config, "layers"), "")
    if None in names:
        before, after = names.index(None), names[::-1].index(None)
        names[before : len(names) - after] = [""] * (count - before - after)
    return [name or "" for name in names] if len(names) == count else [""] * count
