"""Doubtful shapes, monitors and plane waves are warned of, and bad ones refused with a fix."""

import numpy as np
import pytest
from scenes import ball, box, light, polygon, ricker, run, sound, span
from solving import refusal, warnings_of

DISC = light([20, 16], 0.1, shapes=[ball([1.2, 0.8], 0.4, epsilon=2)])
MONITOR = span([0.3, 0.3], [1.7, 1.3], name="m", type="flux", frequencies=[0.3])
DRIVEN = DISC | {
    "time": {"steps": 600},
    "boundary": "absorbing",
    "sources": [{"at": [0.5, 0.5], "value": {"pulse": span(2.5, 5)}}],
    "monitors": [MONITOR],
}
PARTICLE = DISC | {"scattering": span(3, 4, points=3)}
GRATING = DISC | {"spectrum": span(3, 4, points=3)}


def shaped(shape):
    return DRIVEN | {"shapes": [{"epsilon": 2} | shape]}


def watched(**keys):
    return DRIVEN | {"monitors": [{"name": "m", **keys}]}


def cases(rows):
    return pytest.mark.parametrize(
        ("config", "assignments", "text"),
        [pytest.param(row[0], row[1:-1], row[-1], id=row[-1]) for row in rows],
    )


@pytest.mark.parametrize(
    "config",
    [DRIVEN, PARTICLE, GRATING, DRIVEN | {"shapes": [box([1, 0.2], [1, 1], preset="pec")]}],
)
def test_a_sound_config_has_no_warning(lockstep, config):
    assert warnings_of(lockstep, config) == ""


@cases(
    [
        (DRIVEN, "shapes.0.sphere.radius=0.02", "shapes.0: it is thinner than a cell (0.4 of one)"),
        (shaped(polygon([[0, 0], [1.5, 1.5], [1.5, 1.52]])), "it is thinner than a cell"),
        (DRIVEN | {"shapes": [box([1.03, 0], [1.03, 1], preset="pec")]}, "between the nodes"),
        (
            DRIVEN
            | {
                "shapes": [
                    box([1, 0], [1, 1], preset="pec", repeat={"count": [2, 1], "step": [0.33, 0]})
                ]
            },
            "between the nodes",
        ),
        (DRIVEN, "shapes.0.sphere.center=[100, 1]", "shapes.0: it lies outside the grid"),
        (DRIVEN, "shapes.0.epsilon=30", "cells a wavelength along x in shapes.0"),
        (DRIVEN, "monitors.0.frequencies=[0.3, 2]", "almost no power at a frequency of 2,"),
        (DRIVEN, "shapes=[{box: {from: [0, 0], to: [1, 1]}, preset: pec}]", "it has no effect"),
        (PARTICLE, "scattering.from=0.8", "only 5.66 cells a wavelength"),
        (PARTICLE, "shapes.0.sphere.radius=0.9", "is cut off there; enlarge the grid"),
        (GRATING, "shapes.0.sphere.center=[1.9, 1]", "beyond the grid's ends in x"),
    ]
)
def test_check_warns(lockstep, config, assignments, text):
    assert text in warnings_of(lockstep, config, *assignments)


def test_one_frequency_with_no_power_is_found_among_many(lockstep):
    frequencies = np.insert(np.linspace(0.25, 0.35, 99), 50, 2).tolist()
    warning = warnings_of(lockstep, DRIVEN, f"monitors.0.frequencies={frequencies}")
    assert "almost no power at a frequency of 2," in warning


def test_cut_cells_are_not_taken_for_a_slow_material(lockstep):
    bubble = ball([1.013, 0.777], 0.43, speed=0.23, density=0.0012)
    config = sound([40, 32], 0.05, shapes=[bubble], scattering=span("0.1 Hz", "0.15 Hz"))
    assert warnings_of(lockstep, config) == ""


@pytest.mark.parametrize("config", [DRIVEN, PARTICLE, GRATING])
def test_a_run_that_is_cut_before_decay_is_warned_of(lockstep, config):
    warning = run(lockstep, config, "time.steps=100", warned=True).warnings
    assert "the run was cut before the fields had decayed" in warning


def test_a_monitor_in_a_cavity_that_still_rings_is_warned_of(lockstep):
    config = DRIVEN | {"sources": [{"at": [0.5, 0.5], "value": ricker(0.3)}]}
    run(lockstep, config)
    assert "had decayed" in run(lockstep, config, "boundary=pec", warned=True).warnings


def test_a_monitor_s_name_may_be_any_text(lockstep):
    config = DRIVEN | {"monitors": [MONITOR | {"name": name} for name in ("a/b", ".", "a", "é 1")]}
    result = run(lockstep, config, warned=None)
    powers = [values[0] for name, values in result.items() if name.endswith("/power")]
    assert len(powers) == 4 and len(set(powers)) == 1


@cases(
    [
        (DRIVEN, "shapes.0.sphere.radius=0", "radius: must be positive"),
        (DRIVEN, "shapes.0.sphere.center=[1, 1, 1]", "has 3 items, but the grid has 2 axes"),
        (shaped({"sphere": {"centre": [1, 1], "radius": 1}}), "did you mean 'center'?"),
        (shaped({"sphere": {"center": [1, 1], "diameter": 1}}), "a `radius`"),
        (shaped({}), "give box, sphere, circle, cylinder or polygon"),
        (shaped(box([0, 0], [1, 1]) | ball([1, 1], 1)), "cannot be given with"),
        (shaped(box([1, 1], [0, 2])), "along x, `to` (0) lies before `from` (1); swap them"),
        (shaped(polygon([[0, 0], [1, 1], [1, 0], [0, 1]])), "the polygon crosses itself"),
        (shaped(polygon([[0, 0], [1, 1], [2, 2], [2, 0], [1, 1], [0, 2]])), "crosses itself on"),
        (shaped(polygon([[0, 0], [1, 1], [2, 2]])), "the points lie on one line"),
        (shaped(polygon([[0, 0], [1, 1]])), "give at least 3"),
        (shaped({"cylinder": {"center": [1, 1], "radius": 1, "axis": "x"}}), "as a `box`"),
        (DRIVEN, "shapes.0.repeat={count: [0, 2], step: [1, 1]}", "give 1 or more"),
        (DRIVEN, "shapes.0.repeat={count: [30, 30], step: [0, 0]}", "step"),
        (DRIVEN, "shapes.0.epsilon=-2", "shapes.0.epsilon: must be positive"),
        (DRIVEN, "shapes.0.initial={Hz: 1}", "or change `polarization`"),
        (DRIVEN, "layers=[{from: 0, to: 1, preset: pec}]", "shape"),
        (DRIVEN, "grid.smoothing=full", "use tensor, diagonal or none"),
        (DRIVEN, "polarization=Ey", "use Ez or Hz"),
        (DRIVEN, "sources=[]", "there is no source; add one"),
        (DRIVEN, "monitors.0.frequencies=[100]", "cannot show a frequency of 100"),
        (DRIVEN, "monitors.0.frequencies=[0]", "frequencies.0: must be positive"),
        (DRIVEN, "monitors.0.frequencies=[500 nm]", "expected a frequency, not a length"),
        (DRIVEN, "monitors.0.to=[9, 1]", "9 lies outside the grid"),
        (DRIVEN, "monitors.0.type=power", "use field or flux"),
        (DRIVEN | {"monitors": [MONITOR] * 2}, "is also the name of monitors.0"),
        (watched(type="flux", at=[1, 1], frequencies=0.3), "power crosses a line or leaves a box"),
        (watched(type="field", at=[1, 1]), "give its `frequencies`"),
        (watched(type="field", at=[1, 1], frequencies=0.3, fields=["Hz"]), "no field `Hz` here"),
        (PARTICLE, "boundary=pec", "`scattering` needs absorbing walls along x"),
        (PARTICLE, "sources=[{at: [1, 1], value: 1}]", "sets this up itself; leave it out"),
        (PARTICLE, "initial.Ez=1", "starts with no fields"),
        (PARTICLE, "layers=[{from: 0, to: 1, epsilon: 2}]", "give a slab as a `box`"),
        (PARTICLE, "material.conductivity=1", "if the incident medium absorbs"),
        (PARTICLE, "material.epsilon=1+x", "needs plain numbers"),
        (PARTICLE, "material={drude: {omega_p: 9}}", "does not travel in the incident medium"),
        (PARTICLE, "scattering.from=0", "scattering.from: must be positive"),
        (PARTICLE | GRATING, "spectrum"),
        (GRATING, "boundary={y: pec}", "`spectrum` needs periodic walls along y"),
        (GRATING, "spectrum.incident={conductivity: 1}", "make it lossless"),
    ]
)
def test_bad_input_is_refused(lockstep, config, assignments, text):
    assert text in refusal(lockstep, config, *assignments).split("case.yaml")[-1]


TURNS = np.linspace(0, 6, 10_001)


@cases(
    [
        (DRIVEN, "shapes.0.repeat={count: [2e6, 2e6], step: [1, 1]}", "the limit is 2000000"),
        (DRIVEN, "boundary=periodic", "shapes.0.sphere.radius=1e6", "periodic images"),
        (shaped(polygon(np.c_[np.cos(TURNS), np.sin(TURNS)])), "10000"),
        (DRIVEN | {"monitors": [MONITOR | {"name": f"m{n}"} for n in range(1001)]}, "1000"),
        (DRIVEN, "monitors.0.frequencies={from: 0.2, to: 0.4, points: 10001}", "limit of 10000;"),
        (PARTICLE, "scattering.points=10001", "beyond the limit of 10000;"),
        (DRIVEN, "boundary={all: {type: absorbing, cells: 1000001}}", "limit of 1000000;"),
    ]
)
def test_a_size_beyond_a_limit_is_refused(lockstep, config, assignments, text):
    assert text in refusal(lockstep, config, *assignments)


def test_sums_that_fit_nowhere_are_refused(lockstep):
    band = span(0.2, 0.4, points=10_000)
    config = watched(type="field", frequencies=band, **span([0, 0], [1000, 1000]))
    config["grid"] = {"cells": [10_000] * 2, "spacing": 0.1}
    assert "not enough" in lockstep.error("run", lockstep.config(config), status=3)
