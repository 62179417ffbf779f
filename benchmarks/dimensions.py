"""Two and three dimensions: python3 dimensions.py [FIGURE...]

Times are of stepping alone. BACKENDS lists the backends to compare on a GPU; the default is
cuda,opencl,kokkos. All runs of one problem must end with the same checksum.
"""

import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from custom import gray_scott_rates
from harness import BACKENDS, Json, best_of_rounds, command, main, median_seconds, output_of, run

PROBLEMS = ("heat_2d", "heat_3d", "acoustics_3d", "maxwell_3d", "gray_scott_2d")


def compare(config: str, variants: list[Json], settings: Json | None = None) -> None:
    summaries = [run(config, settings, **flags) for flags in variants]
    assert len({summary["checksum"] for summary in summaries}) == 1, summaries
    for flags, summary in zip(variants, summaries, strict=True):
        words = " ".join(f"{flag} {value}" for flag, value in flags.items())
        print(
            f"  {config:14} {words:28} {summary['updates_per_s']:9.3g}/s, and"
            f" {summary['wall_seconds'] - summary['step_seconds']:.1f} s besides",
            flush=True,
        )


def gpu_rates() -> None:
    """Each problem between walls, 240 steps."""
    for config in PROBLEMS:
        compare(config, [{"backend": backend} for backend in BACKENDS.split(",")])


def torch_steps() -> dict[str, tuple[int, Callable[..., list[Any]]]]:
    """Each problem's fields and step. The grids are periodic, which is the least work."""

    def laplacian(u: Any) -> Any:
        return sum(u.roll(by, axis) for axis in range(u.ndim) for by in (1, -1)) - 2 * u.ndim * u

    def ahead(field: Any, axis: int) -> Any:
        return field.roll(-1, axis) - field

    def behind(field: Any, axis: int) -> Any:
        return field - field.roll(1, axis)

    def curl(v: Any, difference: Callable[[Any, int], Any]) -> list[Any]:
        turns = [(1, 2), (2, 0), (0, 1)]
        return [difference(v[b], a) - difference(v[a], b) for a, b in turns]

    def heat(u: Any) -> list[Any]:
        return [u + 0.1 * laplacian(u)]

    def acoustics(p: Any, *v: Any) -> list[Any]:
        moved = [own - 0.5 * behind(p, axis) for axis, own in enumerate(v)]
        return [p - 0.5 * sum(ahead(own, axis) for axis, own in enumerate(moved)), *moved]

    def maxwell(*fields: Any) -> list[Any]:
        h = [own - 0.5 * c for own, c in zip(fields[3:], curl(fields[:3], ahead), strict=True)]
        return [own + 0.5 * c for own, c in zip(fields[:3], curl(h, behind), strict=True)] + h

    def gray_scott(u: Any, v: Any) -> list[Any]:
        du, dv = gray_scott_rates(u, v, laplacian)
        return [u + du, v + dv]

    steps: list[tuple[int, Callable[..., list[Any]]]]
    steps = [(1, heat), (1, heat), (4, acoustics), (6, maxwell), (2, gray_scott)]
    return dict(zip(PROBLEMS, steps, strict=True))


def gpu_torch() -> None:
    """The same problems in torch.compile, 60 steps after a warm-up."""
    import torch

    def rate(shape: list[int], dtype: Any, count: int, step: Callable[..., list[Any]]) -> float:
        compiled = torch.compile(step, fullgraph=True, dynamic=False)
        first = [torch.rand(shape, dtype=dtype, device="cuda") / 2 for _ in range(count)]

        def take_steps() -> None:
            state = first
            for _ in range(60):
                state = compiled(*state)
            torch.cuda.synchronize()

        take_steps()
        return 60 * math.prod(shape) / median_seconds(take_steps)

    for config, (count, step) in torch_steps().items():
        problem = output_of(command("check", config))
        dtype = torch.float64 if problem["precision"] == "f64" else torch.float32
        print(f"  {config:14} {rate(problem['shape'], dtype, count, step):9.3g}/s", flush=True)


def gpu_splits() -> None:
    """Heat in 3D on one stream, on eight, and with the plain kernel."""
    compare("heat_3d", [{"backend": "cuda", **own} for own in ({}, {"streams": 8}, {"fuse": 1})])


def seconds_a_step(
    config: str, cells: list[int], steps: int, **flags: object
) -> Callable[[], float]:
    settings = {"grid.cells": str(cells), "time.steps": steps, "precision": "f64"}
    return lambda: run(config, settings, backend="cpu", **flags)["step_seconds"] / steps


def devito_heat(cells: list[int], steps: int) -> Callable[[], float]:
    """Devito's walls are a halo of zeros, which is the least work."""
    os.environ.update(DEVITO_LANGUAGE="C", DEVITO_LOGGING="ERROR")
    from devito import Eq, Grid, Operator, TimeFunction

    grid = Grid(shape=cells, extent=[count - 1 for count in cells], dtype=np.float64)
    u = TimeFunction(name="u", grid=grid, space_order=2)
    u.data[0] = np.random.default_rng(1).random(cells)
    operator = Operator(Eq(u.forward, u + 0.1 * u.laplace))
    operator.apply(time_m=0, time_M=1)
    return lambda: median_seconds(lambda: operator.apply(time_m=0, time_M=steps - 1), 1) / steps


def cpu_heat() -> None:
    """Seconds for a step of heat on one core, against Devito."""
    for config, cells in ("heat_2d", [4096, 4096]), ("heat_3d", [256, 256, 256]):
        seconds = best_of_rounds(
            lockstep=seconds_a_step(config, cells, 48, threads=1), devito=devito_heat(cells, 24)
        )
        print(f"  {config}: {seconds['devito'] / seconds['lockstep']:.2f}x Devito")


def cpu_threads() -> None:
    """Each problem on every core that the machine has, against one core."""
    for config, cells in ("heat_2d", [8192] * 2), ("heat_3d", [384] * 3), ("maxwell_3d", [256] * 3):
        one = seconds_a_step(config, cells, 48, threads=1)()
        every = seconds_a_step(config, cells, 48)()
        print(f"  {config}: {math.prod(cells) / every:.3g}/s, {one / every:.1f}x one core")


def cpu_maxwell() -> None:
    """Seconds for a step of Maxwell's equations on 192^3 cells in f64."""
    cells = [192, 192, 192]
    seconds = best_of_rounds(
        one=seconds_a_step("maxwell_3d", cells, 24, threads=1),
        two=seconds_a_step("maxwell_3d", cells, 24, threads=2),
        plain=seconds_a_step("maxwell_3d", cells, 8, threads=1, fuse=1),
    )
    one = seconds["one"]
    print(
        f"  {192**3 / one:.3g} updates a second, {seconds['plain'] / one:.2f}x the plain kernel;"
        f" two threads are {one / seconds['two']:.2f}x one"
    )


if __name__ == "__main__":
    main(gpu_rates, gpu_torch, gpu_splits, cpu_heat, cpu_maxwell, cpu_threads)
