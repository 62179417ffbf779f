"""Maxwell's equations beside Meep, on one core: python3 meep_peer.py [FIGURE...]"""

import os
import subprocess
import sys
import time
from typing import Any

import h5py
import numpy as np
from harness import HERE, NO_FIELDS, best_of_rounds, main, run

os.environ["OMP_NUM_THREADS"] = "1"


def quiet_meep() -> Any:
    import meep

    meep.verbosity(0)
    return meep


def seconds_of_call(module: str, function: str) -> float:
    """Calls a function of one of these scripts as a command of its own."""
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", f"import {module}; {module}.{function}()"],
        env={**os.environ, "PYTHONPATH": str(HERE)},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - began


def vacuum() -> None:
    """1e6 cells of vacuum, 2000 steps, stepping alone."""
    mp, cells, steps = quiet_meep(), 10**6, 2000
    simulation = mp.Simulation(cell_size=mp.Vector3(z=cells), resolution=1, dimensions=1)
    simulation.init_sim()
    simulation.initialize_field(mp.Dx, lambda where: 2 + np.sin(where.z))

    def meep_seconds() -> float:
        began = time.perf_counter()
        for _ in range(steps):
            simulation.fields.step()
        return time.perf_counter() - began

    settings = {
        "equation": "maxwell",
        "units": "natural",
        "grid.cells": cells,
        "time": f"{{steps: {steps}, cfl: 0.5}}",
        "material": "{epsilon: 1}",
        "initial": "{E: 2 + sin(x)}",
        "boundary": "pec",
        **NO_FIELDS,
    }
    seconds = best_of_rounds(
        meep=meep_seconds,
        lockstep=lambda: run("laplacian", settings, backend="cpu", threads=1)["step_seconds"],
    )
    print(f"  Lockstep is {seconds['meep'] / seconds['lockstep']:.1f}x Meep")


def save_meep_reflectance() -> None:
    """The example `bragg`, in micrometres, by Meep's usual pair of runs."""
    mp = quiet_meep()
    frequencies = 1 / np.linspace(0.4, 0.8, 201)
    layers, edge = [], -0.6
    for index, thickness in [*[(n, 0.55 / 4 / n) for n in (2.35, 1.46)] * 8, (1.52, 2)]:
        size = mp.Vector3(mp.inf, mp.inf, thickness)
        centre = mp.Vector3(z=edge + thickness / 2)
        layers.append(mp.Block(size, center=centre, material=mp.Medium(index=index)))
        edge += thickness

    def flux(geometry: list[Any], incident: Any = None) -> tuple[Any, Any]:
        pulse = mp.GaussianSource(1.875, fwidth=2)
        simulation = mp.Simulation(
            cell_size=mp.Vector3(z=2.6),
            resolution=200,
            dimensions=1,
            boundary_layers=[mp.PML(0.4)],
            geometry=geometry,
            sources=[mp.Source(pulse, mp.Ex, mp.Vector3(z=-0.85))],
        )
        before = mp.Vector3(z=-0.7)
        monitor = simulation.add_flux(frequencies, mp.FluxRegion(before))
        if incident:
            simulation.load_minus_flux_data(monitor, incident)
        simulation.run(until_after_sources=mp.stop_when_fields_decayed(10, mp.Ex, before, 1e-9))
        return np.array(mp.get_fluxes(monitor)), simulation.get_flux_data(monitor)

    power, fields = flux([])
    np.save("meep.npy", -flux(layers, fields)[0] / power)


def bragg() -> None:
    """The Bragg mirror's spectrum on a 5 nm grid, as whole commands."""

    seconds = best_of_rounds(
        meep=lambda: seconds_of_call("meep_peer", "save_meep_reflectance"),
        lockstep=lambda: run("bragg", threads=1)["wall_seconds"],
    )
    with h5py.File("bragg.h5") as file:
        difference = np.abs(file["spectrum/R"][:] - np.load("meep.npy")).max()
    assert difference < 0.05, difference
    ratio = seconds["meep"] / seconds["lockstep"]
    print(f"  Lockstep is {ratio:.1f}x Meep; R differs by {difference:.2g} at most")


if __name__ == "__main__":
    main(vacuum, bragg)
