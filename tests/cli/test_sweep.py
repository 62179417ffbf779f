"""Each variant of a sweep equals its separate run."""

import h5py
import numpy as np
import pytest
from cases import CASES, HEAT, settings
from results import assert_same_bits, assert_same_result, attributes, contents

# The variants differ in cells, dt and steps.
UNEVEN = """
equation: heat
parameters: {cells: 10, k: 1}
grid: {cells: cells, length: 1}
time: {end: 40 / cells^2}
material: {diffusivity: k}
initial: {u: {random: {seed: 1}}}
boundary: {left: {type: fixed, value: k * t}, right: insulated}
probes: [{name: middle, x: 0.5}]
output: {every: 30}
"""
STEADY = settings("time={end: 100, until: {steady: 1e-3}}", "boundary.left.value=1", "output={}")


def assert_variants_equal_their_runs(lockstep, config, sweep, *arguments):
    found = contents(sweep)
    with h5py.File(sweep) as file:
        shared = {name for name in found if file["variant"] not in file[name].dims[0].values()}
    parameters = [name for name in found if name.startswith("sweep/")]
    for variant in range(len(found["variant"])):
        values = [f"parameters.{name[6:]}={float(found[name][variant])!r}" for name in parameters]
        alone = lockstep.result(config, *arguments, *settings(*values), name="alone.h5")
        for name, expected in contents(alone).items():
            padded = np.array(found[name] if name in shared else found[name][variant])
            own = tuple(slice(size) for size in expected.shape)
            assert_same_bits(padded[own], expected.astype(padded.dtype), f"{name} of {variant}")
            if padded.shape != expected.shape:
                padded[own] = np.nan
                assert np.isnan(padded).all(), name


@pytest.mark.parametrize("case", CASES)
def test_variants_equal_their_runs(lockstep, backend, case):
    config = lockstep.config(CASES[case])
    sweep = lockstep.result(config, "--set", "sweep.k=[0.2, 0.5]", "--backend", backend)
    assert_variants_equal_their_runs(lockstep, config, sweep)


def test_variants_that_differ_in_cells_dt_and_steps(lockstep, backend):
    config = lockstep.config(UNEVEN)
    values = settings("sweep.cells=[1, 33, 700]", "sweep.k={from: 1, to: 2, points: 2}")
    sweep = lockstep.result(config, *values, "--backend", backend)
    found = contents(sweep)
    assert found["sweep/cells"].tolist() == [1, 1, 33, 33, 700, 700]
    assert found["sweep/k"].tolist() == [1, 2] * 3
    assert np.isfinite(found["x"]).sum(axis=1).tolist() == found["sweep/cells"].tolist()
    assert np.nanmax(found["step"], axis=1)[2:].tolist() == [89, 178] * 2
    assert (attributes(sweep)["steps"], attributes(sweep)["frames"]) == (178, 7)
    assert_variants_equal_their_runs(lockstep, config, sweep)


@pytest.mark.parametrize("precision", ["f64", "f32"])
@pytest.mark.parametrize(
    ("case", "walls"),
    [
        ("heat", "{left: {type: fixed, value: sin(k * t)}, right: insulated}"),
        ("wave", "rigid"),
        ("maxwell", "pec"),
        ("schrodinger", "wall"),
        ("stencil", "padding"),
    ],
)
def test_tiny_variants_in_a_lane_each(lockstep, backends, case, walls, precision):
    if not backends["cpu"]["available"]:
        pytest.skip(backends["cpu"]["reason"])
    config = lockstep.config(CASES[case])
    values = settings(
        "sweep.k={from: 0.2, to: 0.5, points: 35}",
        "grid={cells: 10 + floor(30 * k), length: 240}",
        f"boundary={walls}",
        *(["sources.1.x=20"] if case == "maxwell" else []),
        f"precision={precision}",
    )
    assert_same_result(
        lockstep.result(config, *values, "--backend", "cpu", "--threads", "2"),
        lockstep.result(config, *values, "--backend", "reference", name="reference.h5"),
    )


def test_variants_too_large_for_a_block(lockstep, backend):
    config = lockstep.config(UNEVEN)
    short = settings("time={steps: 35}")
    values = settings("sweep.cells=[300_000, 20, 40_000, 50_000]")
    sweep = lockstep.result(config, *short, *values, "--backend", backend)
    assert_variants_equal_their_runs(lockstep, config, sweep, *short)


def test_each_variant_stops_when_it_is_steady(lockstep):
    config = lockstep.config(UNEVEN)
    sweep = lockstep.result(config, *STEADY, "--set", "sweep.cells=[8, 16, 12]")
    ends = contents(sweep)["t"][:, -1]
    assert len(set(ends)) == 3 and ends.max() < 100
    assert_variants_equal_their_runs(lockstep, config, sweep, *STEADY)


def test_batches_and_devices_change_nothing(lockstep, backend):
    finer = HEAT.replace("cells: 240, spacing: 1", "cells: 2400, length: 240")
    sweep = "sweep: {k: {from: 0.2, to: 0.5, points: 7}}"
    config = lockstep.config(finer.replace("dt: 0.2", "dt: 0.002") + sweep)
    expected = lockstep.result(config, "--backend", "reference", name="whole.h5")
    # The last limit is too small for even one variant.
    for split in [
        "--devices 0,0,0",
        "--streams 3",
        "--memory-limit 400KiB",
        "--memory-limit 64KiB",
    ]:
        assert_same_result(lockstep.result(config, "--backend", backend, *split.split()), expected)


@pytest.mark.parametrize(
    ("ranks", "cells"), [(2, "[5, 300_000, 700, 33, 34]"), (3, "[5, 6, 7, 700]"), (3, "[5, 9]")]
)
def test_ranks_change_nothing(lockstep, mpirun, ranks, cells):
    config = lockstep.config(UNEVEN + f"sweep: {{cells: {cells}}}")
    shared = lockstep.result(config, name="shared.h5", launcher=mpirun(ranks))
    assert_same_result(shared, lockstep.result(config))


@pytest.mark.parametrize("command", ["check", "run"])
def test_an_invalid_variant_is_named_before_anything_runs(lockstep, command):
    message = lockstep.error(command, lockstep.config(HEAT + "sweep: {k: [0.5, 1, 70, 2]}"))
    assert "variant 2 (k = 70)" in message and "unstable" in message
    assert lockstep.files() == {"case.yaml"}


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_variant_that_overflows_is_named(lockstep, request, ranks):
    launcher = request.getfixturevalue("mpirun")(ranks) if ranks > 1 else ()
    config = lockstep.config(CASES["stencil"])
    alone = lockstep.error("run", config, "--set", "parameters.k=9", status=3)
    message = lockstep.error(
        "run", config, "--set", "sweep.k=[0.2, 9, 0.5]", launcher=launcher, status=3
    )
    assert message.endswith("variant 1 (k = 9): " + alone.removeprefix("error: "))
    assert attributes(lockstep.folder / "case.h5.partial")["status"] == "failed"
