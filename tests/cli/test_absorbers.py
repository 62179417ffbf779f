"""Absorbers stand for open space, and stay stable whatever runs into them."""

import numpy as np
import pytest
from scenes import ball, box, light, polygon, ricker, run, sound, span
from solving import error


def echo(lockstep, config, field, margin):
    """The largest difference from a run in a closed box that is larger by `margin` on each side."""
    cells = config["grid"]["cells"]
    corners = [[1] * len(cells), [count - 1 for count in cells], [1, *(c // 2 for c in cells[1:])]]
    config = config | {
        "probes": [{"name": str(n), "field": field, "at": at} for n, at in enumerate(corners)],
        "output": {"fields": False},
    }
    wide = {"length": [count + 2 * margin for count in cells], "origin": -margin}
    far = {"grid": wide | {"spacing": config["grid"]["spacing"]}, "boundary": "periodic"}
    found, expected = (
        np.array([result[f"probes/{n}"] for n in range(3)])
        for result in (
            run(lockstep, config | keys, warned=None) for keys in ({"boundary": "absorbing"}, far)
        )
    )
    return error(found, expected) / np.abs(expected).max()


@pytest.mark.parametrize(
    "material",
    [
        {"epsilon": 1},
        {"epsilon": 4},
        {"mu": 3, "conductivity": 0.05},
        {"drude": {"omega_p": 1, "gamma": 0.2}},
        {"debye": {"delta_eps": 2, "tau": 5}},
        {"preset": "pec"},
    ],
    ids=lambda material: next(iter(material)),
)
@pytest.mark.parametrize("field", ["Ez", "Hz"])
def test_ground_goes_on_into_the_absorber(lockstep, field, material):
    config = light(
        [30, 30],
        1,
        field,
        time={"steps": 300, "dt": 0.6},
        shapes=[box([-999, -75], [999, 9.3], **material)],
        sources=[{"at": [13, 16], "field": field, "value": ricker(0.03)}],
    )
    # With Hz, the absorber damps a metal's poles, which reflects a little.
    assert echo(lockstep, config, field, 90) < (
        4e-3 if field == "Hz" and "drude" in material else 1e-3
    )


def test_sound_leaves_through_two_fluids(lockstep):
    config = sound(
        [30, 30],
        time={"steps": 300, "dt": 0.6},
        shapes=[box([-999, -75], [999, 9.3], speed=0.6, density=3)],
        sources=[{"at": [13, 16], "value": ricker(0.03)}],
    )
    assert echo(lockstep, config, "p", 90) < 1e-3


@pytest.mark.parametrize(("make", "field"), [(light, "Ez"), (sound, "p")])
def test_waves_leave_in_3d(lockstep, make, field):
    config = make(
        [8, 8, 8],
        time={"steps": 90, "dt": 0.55},
        sources=[{"at": [4, 3, 4.5], "value": ricker(0.06)}],
    )
    assert echo(lockstep, config, field, 22) < 1e-3


def test_a_shape_that_only_touches_an_absorber_goes_on_into_it(lockstep):
    config = light(
        [20, 16],
        1,
        "Hz",
        time={"steps": 300},
        boundary="absorbing",
        sources=[{"at": [9, 8], "field": "Hz", "value": ricker(0.03)}],
    )
    touching, reaching = (
        run(lockstep, config | {"shapes": [box([a, 5.3], [b, 9.6], epsilon=4)]}, warned=None)["Hz"]
        for a, b in [(0, 20), (-99, 99)]
    )
    assert touching.any() and np.array_equal(touching, reaching)


def assert_dies_away(lockstep, config):
    """The energy must end far below its peak, and not rise in the second half of the run."""
    config |= {"boundary": "absorbing", "output": {"every": 60, "fields": False}}
    energy = run(lockstep, config, warned=None)["totals/energy"]
    peak, (earlier, later) = energy[:10].max(), np.array_split(energy[len(energy) // 2 :], 2)
    assert energy[-1] < 1e-3 * peak and later.max() < 1.01 * earlier.max() + 1e-20 * peak
    return energy[-1] / peak


def pulsed(shapes, polarization="Hz", steps=6000, **keys):
    field = "Ez" if polarization == "Ez" else "Ey"
    source = {"at": [7, 11], "field": field, "value": ricker(0.04)}
    config = light([16, 16], 1, polarization, time={"steps": steps}, shapes=shapes)
    return config | {"sources": [source]} | keys


METALS = {
    "lossy": {"drude": {"omega_p": 1, "gamma": 0.1}},
    "good": {"drude": {"omega_p": 0.3, "gamma": 0.003}},
    "lossless": {"drude": {"omega_p": 1}},
    "thin": {"drude": {"omega_p": 0.1}},
    "lorentz": {"lorentz": {"delta_eps": 3, "omega_0": 0.4, "gamma": 0.001}},
}
BODIES = {"half": box([0, 0], [16, 7.3]), "slab": box([0, 5], [16, 8])}


@pytest.mark.parametrize("metal", METALS)
@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_a_metal_in_the_absorber_is_stable(lockstep, polarization, body, metal):
    assert_dies_away(lockstep, pulsed([BODIES[body] | METALS[metal]], polarization))


@pytest.mark.parametrize("preset", ["gold", "silver"])
def test_a_preset_in_the_absorber_is_stable(lockstep, preset):
    config = pulsed(
        [box([0, 0], ["320 nm", "146 nm"], preset=preset)],
        units="si",
        grid={"cells": [16, 16], "spacing": "20 nm"},
        sources=[{"at": ["140 nm", "220 nm"], "field": "Ey", "value": ricker("600 THz")}],
    )
    assert_dies_away(lockstep, config)


@pytest.mark.parametrize("edge", ["141 nm", "143.4 nm"])
@pytest.mark.parametrize("host", [{"index": 1.45}, {"preset": "fused_silica"}], ids=str)
@pytest.mark.parametrize("kind", ["layers", "shapes"])
def test_a_sliver_of_metal_in_a_cut_cell_is_stable(lockstep, kind, host, edge):
    body = span(0, edge) if kind == "layers" else box([0, 0], [edge, "200 nm"])
    config = light(
        [12, 10],
        "20 nm",
        "Hz",
        units="si",
        material=host,
        time={"steps": 15000},
        sources=[{"at": ["153 nm", "44 nm"], "field": "Hz", "value": ricker("500 THz")}],
    )
    assert_dies_away(lockstep, config | {kind: [body | {"preset": "silver"}]})


@pytest.mark.parametrize(
    "shape", [ball([2.2, 3.1], 5.7), polygon([[-5, 1], [20, 11], [20, 15.3], [-5, 5.2]])]
)
def test_cut_cells_in_the_absorber_are_stable_at_the_limit(lockstep, shape):
    assert_dies_away(lockstep, pulsed([shape | {"epsilon": 12}], time={"steps": 6000, "cfl": 1}))


@pytest.mark.parametrize("layers", [[], [span(4, 6, **METALS["good"])]], ids=["vacuum", "metal"])
def test_a_sheet_that_runs_into_the_absorbers_in_3d(lockstep, layers):
    config = light(
        [6, 6, 6],
        time={"steps": 1500},
        layers=layers,
        sources=[span([1, 0, 0], [1, 6, 6], value=ricker(0.04))],
    )
    assert assert_dies_away(lockstep, config) < (1e-3 if layers else 1e-8)


def test_a_thicker_absorber_reflects_less(lockstep):
    def left_over(cells):
        config = sound(
            [40, 1],
            time={"end": 260},
            boundary={"x": {"type": "absorbing", "cells": cells}, "y": "periodic"},
            sources=[span([20, 0], [20, 1], value=ricker(0.03))],
            probes=[{"name": "a", "at": [30, 0.5]}],
        )
        result = run(lockstep, config, warned=None)
        return np.abs(result["probes/a"][result["probes/t"] > 115]).max()

    assert left_over(24) < left_over(12) < left_over(3) / 10 < 0.01
