"""Inputs of kinds that broke other solvers, on every backend.

r is diffusivity * dt / spacing^2. A run that is killed is in test_resume.py.
"""

import os
import re

import h5py
import numpy as np
import pytest
from cases import ROD, settings
from results import contents

DIFFUSION = {
    "equation": "heat",
    "grid": {"cells": 10, "spacing": 1},
    "time": {"steps": 1, "dt": 0.25},
    "material": {"diffusivity": 1},
    "boundary": "periodic",
}


@pytest.fixture
def arguments(lockstep, backend):
    """Gives the command that runs one step at r = 0.25, with some keys replaced."""
    return lambda **keys: ["run", lockstep.config(DIFFUSION | keys), "--backend", backend]


@pytest.fixture
def solve(lockstep, arguments):
    def results(**keys):
        lockstep(*arguments(**keys))
        return contents(lockstep.folder / "case.h5")

    return results


def test_an_unstable_step_is_refused(lockstep, arguments):
    command = arguments(grid={"cells": 10, "spacing": 0.1}, time={"steps": 1, "dt": 0.006})
    assert "the limit of dt is 0.005," in lockstep.error(*command)


def test_a_step_at_the_limit_is_accepted(solve):
    assert 0.245 / (0.7 * 0.7) > 0.5
    found = solve(grid={"cells": 10, "spacing": 0.7}, time={"steps": 1, "dt": 0.245})
    assert found["t"].tolist() == [0, 0.245]


def test_the_limit_with_dispersion(lockstep, arguments, solve):
    def keys(courant):
        return {
            "equation": "maxwell",
            "units": "natural",
            "time": {"steps": 2000, "dt": courant},
            "material": {"epsilon": 1, "lorentz": [{"delta_eps": 1, "omega_0": 1 / courant}]},
            "initial": {"E": {"random": {"seed": 1}}},
        }

    assert np.abs(solve(**keys(0.80))["E"]).max() < 10
    assert "unstable" in lockstep.error(*arguments(**keys(0.85)))


def test_the_total_does_not_drift(solve):
    found = solve(
        grid={"cells": 5, "spacing": 1}, boundary="insulated", initial={"u": [0, 1, 0, 0, 0]}
    )
    assert found["u"][-1].tolist() == [0.25, 0.5, 0.25, 0, 0]
    assert found["totals/heat"].tolist() == [1, 1]


def test_units_are_si(solve):
    found = solve(
        equation="maxwell",
        grid={"cells": 10, "spacing": 0.01},
        time={"steps": 100, "dt": 1e-11},
        material={"epsilon": 4, "conductivity": 0.01},
        initial={"E": 1},
    )
    np.testing.assert_allclose(found["E"][-1], 0.754008, rtol=0, atol=5e-7)


def test_a_misspelt_key_is_refused(lockstep, backend):
    config = lockstep.config(ROD.replace("boundary", "boundry"))
    message = lockstep.error("run", config, "--backend", backend)
    assert re.search(r"case\.yaml:7: boundry: .*'boundary'", message)


def test_an_f32_sum_does_not_saturate(solve):
    found = solve(
        precision="f32", grid={"cells": 2**25, "spacing": 1}, initial=1, output={"fields": False}
    )
    assert found["totals/heat"].tolist() == [33554432] * 2


def test_more_parts_than_cells(solve):
    found = solve(
        grid={"cells": 9, "spacing": 1},
        time={"steps": 4, "dt": 0.25},
        initial={"u": [0, 0, 0, 0, 256, 0, 0, 0, 0]},
        run={"streams": 16},
    )
    assert found["u"][-1].tolist() == [1, 8, 28, 56, 70, 56, 28, 8, 1]


@pytest.mark.parametrize("cells", [3, 17, 255, 256, 257, 1025])
def test_no_tail_is_missed(solve, cells):
    squares = [i * i for i in range(cells)]
    first, last = solve(
        grid={"cells": cells, "spacing": 1}, boundary="padding", initial={"u": squares}
    )["u"]
    assert first.tolist() == squares
    assert (last - first)[1:-1].tolist() == [0.5] * (cells - 2)


def beyond_32_bits(arguments):
    return arguments(
        precision="f32",
        grid={"cells": 2**31 + 5, "spacing": 1},
        initial={"u": "x == 2^31 + 2.5 ? 1 : 0"},
        probes=[{"name": str(i), "x": 2**31 + i + 0.5} for i in range(5)],
        output={"fields": False},
    )


@pytest.mark.skipif(
    not os.environ.get("LOCKSTEP_LARGE"), reason="takes 9 to 17 GiB; set LOCKSTEP_LARGE=1"
)
def test_cells_beyond_32_bits(lockstep, arguments):
    lockstep(*beyond_32_bits(arguments))
    with h5py.File(lockstep.folder / "case.h5") as file:
        assert [file[f"probes/{i}"][-1] for i in range(5)] == [0, 0.25, 0.5, 0.25, 0]


def test_cells_beyond_32_bits_are_refused_with_the_memory_needed(lockstep, arguments):
    message = lockstep.error(*beyond_32_bits(arguments), "--memory-limit", "1KiB", status=3)
    assert "needs 16.3 GiB" in message


@pytest.mark.parametrize("steps", [0, 3])
def test_empty_lists_no_steps_and_one_cell(solve, steps):
    found = solve(
        grid={"cells": 1, "spacing": 1},
        time={"steps": steps, "dt": 0.25},
        initial=7,
        probes=[],
        sources=[],
    )
    assert found["u"].tolist() == [[7]] * (2 if steps else 1)


def test_time_is_not_rounded_to_an_extra_step(solve):
    assert solve(time={"dt": 0.1, "end": 0.3})["step"].tolist() == [0, 3]


def test_the_parser_is_strict_and_decimal(lockstep, backend):
    twice = lockstep.config(ROD.replace("dt: 0.1", "dt: 0.1, dt: 0.2"))
    assert re.search(r"dt.*twice", lockstep.error("run", twice, "--backend", backend))
    zeros = lockstep.config(ROD.replace("steps: 100", "steps: 0010"))
    assert lockstep.json("run", zeros, "--backend", backend)["steps"] == 10
    assert lockstep.json("check", zeros, *settings("time.steps=010"))["steps"] == 10
