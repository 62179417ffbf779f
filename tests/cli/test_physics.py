"""The built-in cases, the shipped configs, the manual, stencils and `converge`."""

import h5py
import numpy as np
import pytest
from conftest import ROOT
from solving import error, sets, solve, warnings_of

CONFIGS = sorted((ROOT / "configs").glob("*.yaml"))


def test_the_suite_passes_its_sixteen_cases(lockstep):
    report = lockstep.json("validate", "--suite", "--backends", "cpu")
    cases = {row["case"] for row in report["results"]} & {path.stem for path in CONFIGS}
    assert report["passed"] and len(cases) >= 16


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_a_shipped_config_starts_by_saying_what_it_is(config):
    assert config.read_text().startswith("# ")


@pytest.mark.parametrize("radius", [1, 2, 3, 4])
@pytest.mark.parametrize(("boundary", "mode"), [("periodic", "wrap"), ("padding", "constant")])
def test_a_stencil_is_a_weighted_sum(lockstep, radius, boundary, mode):
    weights = np.random.default_rng(radius).dirichlet(np.ones(2 * radius + 1))
    config = {
        "equation": "stencil",
        "weights": weights.tolist(),
        "grid": {"cells": 301, "spacing": 1},
        "time": {"steps": 50},
        "initial": {"u": {"random": {"seed": 5}}},
        "boundary": boundary,
    }
    first, last = solve(lockstep, config)["u"]
    for _ in range(50):
        first = np.correlate(np.pad(first, radius, mode), weights)
    assert error(last, first) < 1e-14


def test_weights_that_amplify_are_warned_of_and_overflow_fails_the_run(lockstep):
    config = (ROOT / "configs/advection_stencil.yaml").read_text()
    assert "1.42" in warnings_of(lockstep, config, "parameters.courant=1.1")
    growing = sets("parameters.courant=1.1", "time.steps=5000", "output.every=1000")
    message = lockstep("run", lockstep.config(config), *growing, status=3).stderr
    assert "step" in message and "x = " in message
    with h5py.File(lockstep.folder / "case.h5.partial") as file:
        assert file.attrs["status"] == "failed" and file.attrs["frames"] == 3
        assert np.isfinite(file["u"][:3]).all()


def converge(lockstep, name, *assignments):
    config = ROOT / f"configs/{name}.yaml"
    report = lockstep.json("converge", config, *sets(*assignments))
    return {row["quantity"]: row for row in report["results"]}


@pytest.mark.parametrize(
    ("name", "quantity", "assignments"),
    [
        ("sine_mode", "u", []),
        ("sine_mode", "u", ["time={end: 10, until: {decayed: 1e-3}}"]),
        ("nafems_t3", "probes/T", []),
        ("quench", "u", []),
        ("impedance_step", "p", []),
        ("impedance_step", "v", []),
        ("fresnel", "spectrum/R", []),
        ("drude_film", "spectrum/T", []),
        ("coherent_state", "density", ["grid.spacing=0.05", "parameters.periods=0.25"]),
    ],
)
def test_converge_finds_second_order(lockstep, name, quantity, assignments):
    assert converge(lockstep, name, *assignments)[quantity]["order"] == pytest.approx(2, abs=0.15)


def test_converge_takes_more_steps_where_a_finer_grid_resolves_a_fast_layer(lockstep):
    config = """
equation: heat
grid: {cells: 4}
time: {end: 0.1}
boundary: {left: {type: fixed, value: 1}, right: insulated}
layers:
  - {thickness: 0.5, diffusivity: 1}
  - {thickness: 0.05, diffusivity: 10}
  - {thickness: 0.45, diffusivity: 1}
"""
    rows = lockstep.json("converge", lockstep.config(config))["results"]
    assert [row["quantity"] for row in rows] == ["totals/heat", "u"]


def test_converge_estimates_the_true_error(lockstep):
    estimate = converge(lockstep, "fresnel")["spectrum/R"]["error"]
    found = solve(lockstep, (ROOT / "configs/fresnel.yaml").read_text())["spectrum/R"]
    assert estimate == pytest.approx(np.sqrt(np.mean((found - (2.48 / 4.48) ** 2) ** 2)), rel=0.05)


@pytest.mark.parametrize(
    ("name", "key"),
    [("laplacian", "initial.u"), ("advection_stencil", "equation"), ("wall_sweep", "sweep")],
)
def test_converge_refuses_what_has_no_finer_form(lockstep, name, key):
    assert f": {key}: " in lockstep("converge", ROOT / f"configs/{name}.yaml", status=2).stderr
