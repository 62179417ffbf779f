"""Open space in 3D beside Meep, on one core in f64: python3 meep_open_space.py [FIGURE...]

Meep's lengths are in micrometres.
"""

import time
from typing import Any

import h5py
import numpy as np
from harness import best_of_rounds, main, run
from meep_peer import quiet_meep, seconds_of_call
from scipy.special import spherical_jn, spherical_yn


def dipole() -> None:
    """Seconds for a step of a dipole in a sphere, on 128^3 cells with 12 of absorber a side."""
    mp, cells, steps = quiet_meep(), 128, 96
    simulation = mp.Simulation(
        cell_size=mp.Vector3(cells, cells, cells),
        resolution=1,
        boundary_layers=[mp.PML(12)],
        geometry=[mp.Sphere((cells - 24) / 4, material=mp.Medium(epsilon=4))],
        sources=[mp.Source(mp.ContinuousSource(1 / 40), mp.Ez, mp.Vector3())],
    )
    simulation.run(until=1)

    def meep_seconds() -> float:
        began = time.perf_counter()
        for _ in range(steps):
            simulation.fields.step()
        return (time.perf_counter() - began) / steps

    def own_seconds(smoothing: str) -> float:
        settings = {"parameters.n": cells, "precision": "f64", "grid.smoothing": smoothing}
        summary = run("open_space", settings, backend="cpu", threads=1)
        return float(summary["step_seconds"] / summary["steps"])

    seconds = best_of_rounds(
        meep=meep_seconds,
        tensor=lambda: own_seconds("tensor"),
        diagonal=lambda: own_seconds("diagonal"),
    )
    for smoothing in "tensor", "diagonal":
        print(f"  {smoothing}: {seconds['meep'] / seconds[smoothing]:.2f}x Meep")


def mie_scattering(radius: float, wavelengths: Any, epsilon: Any, host: float = 1) -> Any:
    """A sphere's cross-section in a medium of this index."""
    order = np.arange(1, 16)[:, None]
    x, index = 2 * np.pi * host * radius / wavelengths, np.sqrt(epsilon + 0j) / host

    def riccati(bessel: Any, z: Any) -> Any:
        return np.array([z * bessel(order, z), bessel(order, z) + z * bessel(order, z, True)])

    inner, regular = riccati(spherical_jn, index * x), riccati(spherical_jn, x)
    outgoing = regular + 1j * riccati(spherical_yn, x)
    total = 0
    for weight in index, 1 / index:
        above, below = (
            weight * inner[0] * own[1] - inner[1] * own[0] for own in (regular, outgoing)
        )
        total += ((2 * order + 1) * np.abs(above / below) ** 2).sum(axis=0)
    return 2 * np.pi * radius**2 / x**2 * total


def meep_scattering(
    sphere: Any, spacing: float, cells: int, wavelengths: Any, decay: float, **options: Any
) -> Any:
    """By Meep's usual pair of runs, on the grid that Lockstep builds round so many cells."""
    mp, side, half = quiet_meep(), (cells + 32) * spacing, (cells / 2 + 2) * spacing
    frequencies, axes = 1 / wavelengths, np.eye(3)
    pulse = mp.GaussianSource(
        frequencies.mean(), fwidth=2 * np.ptp(frequencies), is_integrated=True
    )
    sheet = mp.Source(
        pulse, mp.Ez, center=mp.Vector3(12 * spacing - side / 2), size=mp.Vector3(0, side, side)
    )

    def fluxes(geometry: list[Any], incident: Any = None) -> tuple[Any, list[Any]]:
        simulation = mp.Simulation(
            cell_size=mp.Vector3(side, side, side),
            resolution=1 / spacing,
            boundary_layers=[mp.PML(12 * spacing)],
            geometry=geometry,
            sources=[sheet],
            k_point=mp.Vector3(),
            **options,
        )
        faces = [
            simulation.add_flux(
                frequencies,
                mp.FluxRegion(
                    mp.Vector3(*sign * half * axis), mp.Vector3(*2 * half * (1 - axis)), weight=sign
                ),
            )
            for axis in axes
            for sign in (1, -1)
        ]
        for face, fields in zip(faces, incident or [], strict=False):
            simulation.load_minus_flux_data(face, fields)
        interval = wavelengths.max()
        simulation.run(
            until_after_sources=mp.stop_when_fields_decayed(interval, mp.Ez, mp.Vector3(), decay)
        )
        powers = np.array([mp.get_fluxes(face) for face in faces])
        return powers, [simulation.get_flux_data(face) for face in faces]

    empty, fields = fluxes([])
    return fluxes([sphere], fields)[0].sum(axis=0) / empty[0] * (2 * half) ** 2


def own_scattering(config: str) -> Any:
    with h5py.File(f"{config}.h5") as file:
        order = np.argsort(file["scattering/wavelength"])
        return file["scattering/scattering"][:][order] * 1e12


GLASS_BAND = np.linspace(1, 1.5, 21)


def save_meep_sphere() -> None:
    mp = quiet_meep()
    sphere = mp.Sphere(0.3, material=mp.Medium(index=2))
    np.save("meep.npy", meep_scattering(sphere, 0.025, 28, GLASS_BAND, 1e-8))


def mie() -> None:
    """The example `mie_sphere`, as whole commands. Both stop when the energy has fallen to 1e-8."""
    seconds = best_of_rounds(
        rounds=1,
        meep=lambda: seconds_of_call("meep_open_space", "save_meep_sphere"),
        lockstep=lambda: run("mie_sphere", backend="cpu", threads=1)["wall_seconds"],
    )
    exact = mie_scattering(0.3, GLASS_BAND, 4)
    own, meep = (
        np.abs(found / exact - 1).max()
        for found in (own_scattering("mie_sphere"), np.load("meep.npy"))
    )
    ratio = seconds["meep"] / seconds["lockstep"]
    print(f"  Lockstep is {ratio:.1f}x Meep; it is off by {own:.2%}, and Meep by {meep:.2%}")


def gold() -> None:
    """The errors of a gold sphere's scattering, 80 nm across in water, on cells of 4 nm."""
    mp, wavelengths = quiet_meep(), np.linspace(0.45, 0.7, 11)
    from meep.materials import Au

    epsilon = np.array([Au.epsilon(1 / wavelength)[0, 0] for wavelength in wavelengths])
    exact = mie_scattering(0.04, wavelengths, epsilon, 1.33)
    found = {
        "Meep": meep_scattering(
            mp.Sphere(0.04, material=Au),
            0.004,
            20,
            wavelengths,
            1e-6,
            default_material=mp.Medium(index=1.33),
            symmetries=[mp.Mirror(mp.Y), mp.Mirror(mp.Z, phase=-1)],
        )
    }
    for smoothing in "tensor", "none":
        settings = {"grid.cells": 20, "grid.smoothing": smoothing, "scattering.points": 11}
        run("gold_nanoparticle", settings, backend="cpu")
        found[f"smoothing: {smoothing}"] = own_scattering("gold_nanoparticle")
    for name, own in found.items():
        print(
            f"  {name:18} largest error {np.abs(own - exact).max() / exact.max():.1%} of the peak,"
            f" {np.abs(own / exact - 1).max():.1%} of the value"
        )


if __name__ == "__main__":
    main(dipole, mie, gold)
