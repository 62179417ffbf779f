"""Heat conduction against series resistances, eigenfunctions and energy balances."""

import re

import numpy as np
import pytest
from solving import error, refusal, solve

ROD = """
equation: heat
grid: {length: 1, cells: 50}
time: {end: 0.1}
material: {diffusivity: 1}
boundary: {left: insulated, right: insulated}
"""

# No edge lies on a cell's face.
WALL = """
equation: heat
grid: {spacing: 4 mm}
time: {end: 400 d, until: {steady: 1e-10}}
layers:
  - {name: brick, thickness: 103 mm, conductivity: 0.7, density: 1700, heat_capacity: 800,
     contact_resistance: 0.05}
  - {name: foam, thickness: 41.5 mm, conductivity: 0.03, density: 40, heat_capacity: 1400}
  - {name: board, thickness: 12.5 mm, conductivity: 0.2, density: 700, heat_capacity: 1000}
initial: {u: 5}
boundary:
  left: {type: convective, h: 20, ambient: -5}
  right: {type: fixed, value: 21}
probes:
  - {name: face, field: u, x: 0}
  - {name: brick, field: u, x: 33.3 mm}
  - {name: contact, field: u, x: 103 mm}
  - {name: interface, field: u, x: 144.5 mm}
  - {name: end, field: u, x: 157 mm}
  - {name: in, field: flux, x: 0}
  - {name: across, field: flux, x: 144.5 mm}
  - {name: out, field: flux, x: 157 mm}
output: {probe_every: 10000}
"""


def balance(result):
    """The stored heat, the left wall's, the right wall's, the sources' and the residual."""
    terms = re.search(
        r"stored (\S+) = left wall (\S+) \+ right wall (\S+) \+ sources (\S+) \+ residual (\S+)",
        result.notes,
    )
    return [float(term) for term in terms.groups()]


def test_a_wall_settles_to_its_series_resistances(lockstep):
    result = solve(lockstep, WALL)
    brick = 1 / 20 + 0.103 / 0.7
    total = brick + 0.05 + 0.0415 / 0.03 + 0.0125 / 0.2
    passed = {
        "face": 1 / 20,
        "brick": 1 / 20 + 0.0333 / 0.7,
        "contact": brick + 0.025,
        "interface": total - 0.0125 / 0.2,
        "end": total,
    }
    for name, resistance in passed.items():
        assert result[f"probes/{name}"][-1] == pytest.approx(-5 + 26 * resistance / total, abs=1e-8)
    for name in ("in", "across", "out"):
        assert result[f"probes/{name}"][-1] == pytest.approx(-26 / total, rel=1e-7)
    assert "steady" in result.notes
    assert result["t"][-1] == result["probes/t"][-1] < 40 * 86400


@pytest.mark.parametrize("tolerance", [1e-2, 1e-5])
def test_steady_stops_within_its_tolerance_of_the_end_state(lockstep, tolerance):
    walls = "boundary={left: insulated, right: {type: fixed, value: 1}}"
    result = solve(lockstep, ROD, walls, f"time={{end: 100, until: {{steady: {tolerance}}}}}")
    assert tolerance / 30 < error(result["u"][-1], 1) < tolerance


def test_a_cap_before_the_steady_state_is_warned_of(lockstep):
    assert "cap" in solve(lockstep, WALL, "time.end=2 h", warned=True).warnings


def test_a_flux_wall_follows_the_half_space_solution(lockstep):
    result = solve(
        lockstep,
        ROD,
        "grid.cells=400",
        "time.end=3",
        "material={conductivity: 2, density: 50, heat_capacity: 10}",
        "boundary.right={type: flux, value: 70}",
        "probes=[{name: u, x: 1}, {name: q, field: flux, x: 1}, {name: all, from: 0, to: 1}]",
    )
    assert result["probes/u"][-1] == pytest.approx(70 * np.sqrt(4 * 3 / np.pi / 1000), rel=2e-4)
    assert error(result["probes/q"], -70) < 1e-10
    assert error(500 * result["probes/all"], 70 * result["probes/t"]) < 1e-9
    assert result["totals/heat"][-1] == pytest.approx(210, rel=1e-12)


def test_heating_and_sources_give_their_steady_profiles(lockstep):
    result = solve(
        lockstep,
        ROD,
        "grid.cells=200",
        "time.end=3",
        "material={conductivity: 2, density: 1, heat_capacity: 2, heating: 6 * x}",
        "boundary={left: {type: fixed, value: 0}, right: {type: fixed, value: 0}}",
        "sources=[{x: 0.3123, value: 5}, {from: 0.5012, to: 0.7777, value: 11}]",
    )
    x = result["x"]

    def green(s):
        return np.minimum(x, s) * (1 - np.maximum(x, s)) / 2

    middles = 0.5012 + 0.2765 * (np.arange(2000) + 0.5) / 2000
    exact = (x - x**3) / 2 + 5 * green(0.3123) + 11 * 0.2765 * green(middles[:, None]).mean(axis=0)
    assert error(result["u"][-1], exact) < 5e-5


def test_a_conductivity_may_depend_on_x(lockstep):
    result = solve(
        lockstep,
        ROD,
        "grid.origin=1",
        "time.end=3",
        "material={conductivity: x, density: 1, heat_capacity: 1}",
        "boundary={left: {type: fixed, value: 0}, right: {type: fixed, value: 1}}",
    )
    assert error(result["u"][-1], np.log2(result["x"])) < 1e-5


def test_a_periodic_mode_decays_and_until_sees_it(lockstep):
    result = solve(
        lockstep,
        ROD,
        "boundary=periodic",
        "initial.u=sin(2*pi*x + 1)",
        "time={end: 10, cfl: 1/3, until: {decayed: 1e-6}}",
    )
    amplitude = np.exp(-4 * np.pi**2 * result["t"][-1])
    assert 1e-7 < amplitude**2 <= 1e-6
    assert error(result["u"][-1] / amplitude, np.sin(2 * np.pi * result["x"] + 1)) < 1e-4


def test_padding_is_a_zero_one_cell_beyond(lockstep):
    start = np.array([3.0, 1, 4, 1, 5])
    result = solve(
        lockstep,
        ROD,
        "grid={cells: 5, spacing: 1}",
        "time={steps: 1, dt: 0.25}",
        "boundary={left: padding, right: padding}",
        f"initial.u={start.tolist()}",
    )
    assert list(result["u"][-1]) == list(np.convolve(start, [0.25, 0.5, 0.25], "same"))


def test_the_energy_balance_accounts_for_walls_and_sources(lockstep):
    result = solve(
        lockstep,
        ROD,
        "material.heating=3",
        "boundary={left: {type: flux, value: 7}, right: {type: convective, h: 4, ambient: 9*t}}",
        "sources=[{x: 0.5, value: 2}, {x: 1, value: 1}, {from: 0.11, to: 0.36, value: 8}]",
        "probes=[{name: out, field: flux, x: 1}]",
    )
    stored, left, right, sources, residual = balance(result)
    lost = result["probes/out"][:-1].sum() * result.summary["dt"]
    assert [stored, left, right, sources] == pytest.approx(
        [result["totals/heat"][-1], 0.7, -lost, 0.8], rel=1e-5
    )
    assert abs(residual) < 1e-12


def test_the_balance_of_a_long_run_survives_a_jump_at_a_wall(lockstep):
    quench = ("grid.cells=20", "initial.u=1", "boundary.right={type: fixed, value: 0}")
    assert abs(balance(solve(lockstep, ROD, *quench, "time.end=100"))[-1]) < 0.03
    settled = solve(lockstep, ROD, *quench, "time={end: 1e6, until: {steady: 1e-6}}")
    assert abs(balance(settled)[-1]) < 1e-12


@pytest.mark.parametrize(
    "use",
    [
        "boundary.left={type: fixed, value: VALUE}",
        "boundary.right={type: flux, value: VALUE}",
        "boundary.left={type: convective, h: 3, ambient: VALUE}",
        "sources=[{x: 0.4, value: VALUE}]",
    ],
)
def test_a_table_gives_what_its_formula_does(lockstep, use):
    (lockstep.folder / "ramp.csv").write_text("time,value\n0,2\n0.05,7\n0.1,7\n")
    table = solve(lockstep, ROD, use.replace("VALUE", "{file: ramp.csv}"))
    formula = solve(lockstep, ROD, use.replace("VALUE", "'min(2 + 100*t, 7)'"))
    assert formula["u"][-1].max() > 0.5
    assert error(table["u"], formula["u"]) < 1e-12


def test_a_table_that_ends_early_is_warned_of(lockstep):
    (lockstep.folder / "short.csv").write_text("t,value\n0,1\n0.05,2\n")
    wall = "boundary.left={type: fixed, value: {file: short.csv}}"
    assert "0.05" in solve(lockstep, ROD, wall, warned=True).warnings


def test_wall_values_are_taken_at_the_start_of_a_step(lockstep):
    result = solve(
        lockstep, ROD, "time={steps: 3, dt: 1e-4}", "boundary.left={type: flux, value: t}"
    )
    assert result["totals/heat"][-1] == pytest.approx((0 + 1e-4 + 2e-4) * 1e-4, rel=1e-12)


def test_layers_start_with_their_exact_heat(lockstep):
    hot = "{from: 0.213, to: 0.517, conductivity: 1, density: 3, heat_capacity: 2, initial: {u: 9}}"
    result = solve(
        lockstep,
        ROD,
        "material={conductivity: 2, density: 1, heat_capacity: 1}",
        f"layers=[{hot}]",
        "initial.u=1",
    )
    assert error(result["totals/heat"], 0.304 * 6 * 9 + 0.696) < 1e-11


def test_an_unstable_step_is_refused_with_its_layer_or_wall(lockstep):
    message = refusal(lockstep, WALL, "time.dt=100")
    assert "foam" in message
    limit = re.search(r"limit of dt is ([\d.e-]+),", message)[1]
    result = solve(lockstep, WALL, f"time={{steps: 5000, dt: {limit}}}")
    assert result["u"].min() >= -5 and result["u"].max() <= 21

    cell = ("grid.cells=1", "boundary.right={type: convective, h: 2, ambient: 0}", "time.dt=3")
    assert "boundary.right" in refusal(lockstep, ROD, *cell)


def test_f32_increments_too_small_to_register_are_warned_of(lockstep):
    slow = ("initial.u=300", "material.heating=0.01")
    assert "f64" in solve(lockstep, ROD, *slow, "precision=f32", warned=True).warnings
    assert error(solve(lockstep, ROD, *slow)["u"][-1], 300.001) < 1e-9
    solve(lockstep, ROD, "initial.u=x", "precision=f32")


def test_a_source_that_stops_being_finite_fails_the_run(lockstep):
    config = lockstep.config(ROD + "sources: [{x: 0.5, value: sqrt(0.05 - t)}]")
    message = lockstep("run", config, status=3).stderr
    assert "sources.0.value" in message and "step 279" in message
