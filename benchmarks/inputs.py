"""How time and memory grow with the size of the input: python3 inputs.py [FIGURE...]"""

import math
import subprocess
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from harness import command, main

ROD = """
equation: heat
grid: {cells: 200_000, length: 1}
time: {steps: 100}
material: {diffusivity: 1}
boundary: {left: insulated, right: {type: fixed, value: 1}}
"""

SPACE = """
equation: maxwell
grid: {cells: [40, 40, 40], spacing: 10 nm}
time: {steps: 4}
boundary: pec
sources: [{at: [50 nm, 50 nm, 50 nm], value: {pulse: {from: 400 nm, to: 800 nm}}}]
output: {fields: false}
"""
CUSTOM = """
equation: custom
grid: {cells: [40, 40], spacing: 1}
time: {steps: 4}
boundary: periodic
"""


def cost(config: str, status: int = 0) -> str:
    """The time and the peak memory of running a config."""
    Path("input.yaml").write_text(config)
    timed = ["/usr/bin/time", "--quiet", "-o", "cost", "-f", "%e %M"]
    done = subprocess.run([*timed, *command("run", "input.yaml")], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    seconds, kib = Path("cost").read_text().split()
    return f"{seconds} s, {int(kib) // 1000} MB"


def tenfold(count: int, config_of: Callable[[int], str]) -> None:
    for size in (count, 10 * count):
        print(f"  {size}: {cost(config_of(size))}")


def layers() -> None:
    """Layers that are written out one by one."""
    line = "- {{thickness: {}, diffusivity: {}}}\n".format
    tenfold(10_000, lambda n: ROD + "layers:\n" + "".join(line(1 / n, 1 + k / n) for k in range(n)))


def probes() -> None:
    """Point probes that record every step."""
    line = "- {{name: p{}, x: {}}}\n".format
    tenfold(1000, lambda n: ROD + "probes:\n" + "".join(line(k, k / n) for k in range(n)))


def table() -> None:
    """The rows of a CSV file that drives a wall."""

    def config_of(rows: int) -> str:
        text = "".join(f"{k * 1e-15:.9g},{k % 977 / 10}\n" for k in range(rows))
        Path("wall.csv").write_text("t,value\n" + text)
        return ROD.replace("value: 1", "value: {file: wall.csv}")

    tenfold(100_000, config_of)


def dated_table() -> None:
    """The rows of a logger's file, one a minute, with ISO dates and with American ones."""

    def config_of(layout: str, rows: int) -> str:
        times = (datetime(2024, 1, 1) + timedelta(minutes=k) for k in range(rows))
        text = "".join(f"{t:{layout}},{k},{k % 977 / 10}\n" for k, t in enumerate(times))
        Path("wall.csv").write_text("TIMESTAMP,RECORD,value\n" + text)
        return ROD.replace("value: 1", "value: {file: wall.csv}")

    for layout in ("%Y-%m-%dT%H:%M:%S+01:00", "%m/%d/%Y %I:%M:%S %p"):
        print(f"  {layout}")
        tenfold(100_000, partial(config_of, layout))


def spheres() -> None:
    """Spheres with a radius of one cell, written out one by one."""
    line = "- {{sphere: {{center: [{} nm, {} nm, {} nm], radius: 10 nm}}, index: 1.5}}\n".format

    def config_of(count: int) -> str:
        centres = ([20 + k * step % 360 for step in (137.5, 83.3, 31.7)] for k in range(count))
        return SPACE + "shapes:\n" + "".join(line(*centre) for centre in centres)

    tenfold(20, config_of)


def prism(points: int) -> str:
    angles = (2 * math.pi * k / points for k in range(points))
    corners = [[2e-7 + 1e-7 * math.cos(a), 2e-7 + 1e-7 * math.sin(a)] for a in angles]
    return SPACE + f"shapes: [{{polygon: {{points: {corners}}}, index: 1.5}}]"


def polygon() -> None:
    """The points of a prism's outline."""
    tenfold(1000, prism)


def flux_boxes(count: int, points: int = 1) -> str:
    box = "type: flux, from: [20 nm, 20 nm, 20 nm], to: [60 nm, 60 nm, 60 nm]"
    band = f"{{from: 500 nm, to: 700 nm, points: {points}}}" if points > 1 else "600 nm"
    lines = (f"- {{name: m{k}, {box}, wavelengths: {band}}}\n" for k in range(count))
    return SPACE + "monitors:\n" + "".join(lines)


def monitors() -> None:
    """Flux monitors of one frequency each."""
    tenfold(100, flux_boxes)


def frequencies() -> None:
    """The frequencies of one flux monitor."""
    tenfold(1000, partial(flux_boxes, 1))


def measured_index() -> None:
    """The rows of a table of n and k."""

    def config_of(rows: int) -> str:
        microns = (0.3 + 0.6 * k / rows for k in range(rows))
        text = "".join(f"{w:.9g},{1.5 + 0.01 / w**2:.6g},{0.001 / w:.6g}\n" for w in microns)
        Path("index.csv").write_text("wl,n,k\n" + text)
        return SPACE + "material: {index: {file: index.csv}}"

    tenfold(10_000, config_of)


def long_update(count: int) -> str:
    return CUSTOM + "update: {u: " + " + ".join(f"u*{k}.5" for k in range(count // 2)) + "}"


def operations() -> None:
    """The operations of a custom equation."""
    tenfold(990, long_update)


def refusals() -> None:
    """Input beyond each stated limit."""
    aliases = "".join(f"x-{k + 1}: &a{k + 1} [{f'*a{k}, ' * 10}]\n" for k in range(12))
    beyond = {
        "size": "# padding\n" * 2_000_000,
        "values": "initial: {u: [" + "1," * 2_100_000 + "]}",
        "nesting": "x-deep: " + "[" * 100_000 + "]" * 100_000,
        "aliases": "x-0: &a0 1\n" + aliases,
        "layers": "layers: [{repeat: 1e6, layers: [{repeat: 1e6, layers: [{thickness: 1}]}]}]",
        "formula": "initial: {u: " + "x + " * 20_000 + "x}",
        "variants": "sweep: {a: {from: 0, to: 1, points: 1e5}, b: {from: 0, to: 1, points: 1e5}}",
        "frames": "output: {frames: 1e9}",
    }
    for name, text in beyond.items():
        print(f"  {name}: {cost(ROD + text, status=2)}")


def refusals_in_space() -> None:
    """Grids of 2D and 3D, shapes, monitors and custom equations just beyond their limits."""
    lattice = "repeat: {count: [126, 126, 126], step: [3 nm, 3 nm, 3 nm]}"
    beyond = {
        "plane": SPACE.replace("[40, 40, 40]", "[40, 31700, 31700]"),
        "shapes": SPACE + f"shapes: [{{sphere: {{center: [0, 0, 0], radius: 1 nm}}, {lattice}}}]",
        "polygon": prism(10_001),
        "monitors": flux_boxes(1001),
        "frequencies": flux_boxes(1, 10_001),
        "fields": CUSTOM + f"update: { {f'f{k}': 'f0' for k in range(33)} }",
        "stages": CUSTOM + f"update: {[{'u': 'u/2'}] * 17}",
        "reach": CUSTOM + "update: {u: 'u[0, 9]'}",
        "operations": long_update(10_020),
    }
    for name, config in beyond.items():
        print(f"  {name}: {cost(config, status=2)}")


if __name__ == "__main__":
    main(
        layers,
        probes,
        table,
        dated_table,
        spheres,
        polygon,
        monitors,
        frequencies,
        measured_index,
        operations,
        refusals,
        refusals_in_space,
    )
