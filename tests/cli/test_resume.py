"""Checkpoints, signals, kills, resuming and extending."""

import json
import os
import random
import re
import shutil
import signal
import time
from pathlib import Path

import h5py
import pytest
from cases import CASES, HEAT, ROD, STEPPED, settings
from conftest import ROOT
from results import assert_same_bits, assert_same_result, attributes, claimed_frames, contents

FIXTURES = ROOT / "tests/fixtures"
KILLS = int(os.environ.get("LOCKSTEP_KILLS", "4"))
# Seconds of work or more, of which the tests let only the start happen.
LONG = settings("time.steps=5e6")


def interrupt(lockstep, config, *arguments, number=signal.SIGTERM):
    """Sends a signal once there are three frames, and returns the step at which the run stopped."""
    with lockstep.start("run", config, *LONG, *arguments, "--json") as process:
        process.wait_until(lambda: claimed_frames(lockstep.folder / "case.h5.partial") >= 3)
        process.send_signal(number)
        report = json.loads(process.finish(128 + number)[0])
    assert (report["status"], report["output"]) == ("interrupted", "case.h5.partial")
    return report["steps"]


def assert_resumes(lockstep, config, steps, *arguments, **options):
    """Resuming to `steps` gives what a run without a break does."""
    end = settings(f"time.steps={steps}")
    lockstep("run", config, *end, "--resume", *arguments, **options)
    assert not {"case.h5.partial", "case.h5.checkpoint"} & lockstep.files()
    assert_same_result(lockstep.folder / "case.h5", lockstep.result(config, *end))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_whole_frames_and_a_checkpoint(lockstep, backend, number):
    config = lockstep.config(HEAT)
    step = interrupt(lockstep, config, "--backend", backend, number=number)
    assert lockstep.files() == {"case.yaml", "case.h5.partial", "case.h5.checkpoint"}
    partial = lockstep.folder / "case.h5.partial"
    stated = attributes(partial)
    assert (stated["status"], stated["steps"]) == ("interrupted", step)
    assert stated["frames"] == step // 50 + 1 >= 3
    expected = contents(lockstep.result(config, "--set", f"time.steps={step + 1}"))
    for name, values in contents(partial).items():
        assert_same_bits(values, expected[name][: len(values)], name)
    assert_resumes(lockstep, config, step + 77)


@pytest.mark.parametrize("case", STEPPED)
def test_resume_on_another_backend_and_split(lockstep, backend, case):
    config = lockstep.config(CASES[case])
    step = interrupt(lockstep, config, "--backend", "reference", "--streams", 3)
    assert_resumes(lockstep, config, step + 123, "--backend", backend, "--streams", 2)


def test_a_resumed_run_can_be_interrupted_again(lockstep):
    config = lockstep.config(CASES["maxwell"])
    first = interrupt(lockstep, config)
    (lockstep.folder / "case.h5.partial").unlink()
    second = interrupt(lockstep, config, "--resume")
    assert second >= first
    assert_resumes(lockstep, config, second)


def checkpointed(lockstep, config, *arguments, **options):
    """Runs until there is a checkpoint, kills that run, and returns the checkpoint."""
    checkpoint = lockstep.folder / "case.h5.checkpoint"
    with lockstep.start("run", config, *arguments, **options) as process:
        process.wait_until(checkpoint.exists)
    return checkpoint


def saved_step(checkpoint):
    with h5py.File(checkpoint) as file:
        steps = file["state/progress"][..., 0].ravel()
    return int(max(step for step in steps if step >= 0))


@pytest.mark.parametrize("cadence", ["every=333", "wall_time=0.05"])
def test_checkpoints_survive_a_kill(lockstep, cadence):
    config = lockstep.config(CASES["maxwell"])
    step = saved_step(checkpointed(lockstep, config, *LONG, "--set", f"checkpoint.{cadence}"))
    assert step % 333 == 0 or cadence.startswith("wall_time")
    assert_resumes(lockstep, config, step + 100)


@pytest.mark.parametrize("case", CASES)
def test_checkpoints_change_nothing(lockstep, case):
    config = lockstep.config(CASES[case])
    found = lockstep.result(config, "--set", "checkpoint.every=77", name="saved.h5")
    assert_same_result(found, lockstep.result(config))
    assert lockstep.files() == {"case.yaml", "saved.h5", "result.h5"}


@pytest.mark.parametrize("sweep", [[], settings("sweep.k=[0.2, 0.5]")], ids=["one", "sweep"])
def test_resume_a_spectrum(lockstep, sweep):
    config = lockstep.config(CASES["spectrum"])
    # Some thousands of checkpoints to go, each waiting for the disk.
    checkpointed(lockstep, config, *sweep, "--set", "checkpoint.every=1")
    lockstep("run", config, *sweep, "--resume")
    assert_same_result(lockstep.folder / "case.h5", lockstep.result(config, *sweep))


SWEEP = HEAT.replace("steps: 230", "steps: n").replace("k: 0.5", "k: 0.5, n: 1")


@pytest.mark.parametrize("split", ["", "--memory-limit 30KiB", "--memory-limit 12KiB"])
def test_resume_a_sweep(lockstep, backend, split):
    """Under a limit, some variants have finished, some are under way, and some have not begun."""
    config = lockstep.config(SWEEP + "sweep: {k: [0.2, 0.5], n: [0, 4000, 3]}")
    checkpointed(lockstep, config, *split.split(), "--set", "checkpoint.every=5")
    lockstep("run", config, "--resume", "--backend", backend, "--devices", "0,0")
    assert_same_result(lockstep.folder / "case.h5", lockstep.result(config))


def test_a_signal_stops_a_sweep(lockstep):
    config = lockstep.config(
        HEAT.replace("{every: 50, probe_every: 20}", "{probe_every: 1000}")
        + "sweep: {k: [0.2, 0.5]}"
    )
    partial = lockstep.folder / "case.h5.partial"
    with lockstep.start("run", config, "--set", "time.steps=1e8", "--json") as process:
        process.wait_until(partial.exists)
        process.terminate()
        step = json.loads(process.finish(143)[0])["steps"]
    assert attributes(partial)["status"] == "interrupted"
    assert_resumes(lockstep, config, step + 10)


def test_resume_on_other_ranks(lockstep, mpirun):
    config = lockstep.config(CASES["maxwell"])
    every = settings("checkpoint.every=333")
    checkpoint = checkpointed(lockstep, config, *LONG, *every, launcher=mpirun(2))
    assert_resumes(lockstep, config, saved_step(checkpoint) + 100, launcher=mpirun(3))


def test_resume_a_sweep_on_other_ranks(lockstep, mpirun):
    config = lockstep.config(SWEEP + "sweep: {k: [0.2, 0.5], n: [0, 50_000, 3]}")
    checkpointed(lockstep, config, "--set", "checkpoint.every=5", launcher=mpirun(3))
    lockstep("run", config, "--resume", launcher=mpirun(2))
    assert_same_result(lockstep.folder / "case.h5", lockstep.result(config))


@pytest.mark.parametrize("rank", [0, 1])
def test_a_signal_to_one_rank_stops_all(lockstep, mpirun, rank):
    config = lockstep.config(HEAT)
    launcher = [*mpirun(2), "sh", "-c", 'echo $$ > "rank$OMPI_COMM_WORLD_RANK"; exec "$@"', "sh"]
    with lockstep.start("run", config, *LONG, "--json", launcher=launcher) as process:
        process.wait_until(lambda: claimed_frames(lockstep.folder / "case.h5.partial") >= 3)
        os.kill(int((lockstep.folder / f"rank{rank}").read_text()), signal.SIGTERM)
        step = json.loads(process.finish(143)[0])["steps"]
    assert_resumes(lockstep, config, step + 10)


@pytest.mark.parametrize("case", STEPPED)
@pytest.mark.parametrize("sweep", ["", "sweep: {k: [0.2, 0.5]}"], ids=["one", "sweep"])
def test_extend_a_finished_run(lockstep, case, sweep):
    config = lockstep.config(CASES[case] + sweep)
    lockstep("run", config, "--set", "time.steps=0")
    # From the start, from between frames, from a frame, and by nothing.
    for steps in (131, 300, 341, 341):
        assert_resumes(lockstep, config, steps)


def stored_config(result):
    with h5py.File(result) as file:
        return file["config"].asstr()[()]


def assert_config_repeats(lockstep, result):
    """Runs the result's /config afresh, and returns its text."""
    text = stored_config(result)
    assert_same_result(lockstep.result(lockstep.config(text, "stored.yaml")), result)
    return text


def test_an_extension_keeps_dt_and_its_config_repeats_it(lockstep):
    config = lockstep.config(ROD + "probes: [{name: a, x: 3}]")
    first = settings("time={end: 10}", "output.frames=4")
    dt = lockstep.json("run", config, *first)["dt"]
    later = lockstep.json("run", config, *first, "--set", "time.end=17", "--resume")
    assert dt == later["dt"] == 10 / 23 and later["steps"] == 39
    extended = lockstep.folder / "case.h5"
    assert contents(extended)["step"].tolist() == [0, 8, 15, 23, 31, 38, 39]
    assert_config_repeats(lockstep, extended)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ([], ["time.steps=6"]),
        ([], ["time.steps=6", "output.every=2"]),
        # Frames fall midway between steps, and (1.5 * dt) / dt is a little under 1.5.
        (["time={steps: 3, dt: 0.7}", "output.frames=3"], ["time.steps=9"]),
    ],
    ids=["dt", "no frames", "frames midway"],
)
def test_the_config_of_an_extended_stencil_repeats_it(lockstep, first, later):
    (lockstep.folder / "start.csv").write_text("u\n0\n1\n4\n2\n")
    config = lockstep.config(
        {
            "equation": "stencil",
            "weights": [0.25, 0.5, 0.25],
            "grid": {"cells": 4},
            "time": {"end": 2.5},
            "boundary": "periodic",
            "initial": {"u": {"file": "start.csv"}},
        }
    )
    lockstep("run", config, *settings(*first))
    lockstep("run", config, *settings(*first, *later), "--resume")
    stored = assert_config_repeats(lockstep, lockstep.folder / "case.h5")
    assert str(lockstep.folder.resolve() / "start.csv") in stored


def test_a_config_that_repeats_an_extension_is_stored_as_it_is(lockstep):
    config = lockstep.config(ROD)
    lockstep("run", config)
    assert_resumes(lockstep, config, 200)
    fresh = lockstep.result(config, "--set", "time.steps=200")
    assert stored_config(lockstep.folder / "case.h5") == stored_config(fresh)


def test_a_large_result_can_be_extended_only_if_it_asks_for_checkpoints(lockstep):
    arguments = ["run", lockstep.config(ROD), *settings("grid.cells=4_200_000", "time.steps=1")]
    arguments += settings("output.fields=false")
    longer = settings("time.steps=2")
    lockstep(*arguments)
    assert "`checkpoint`" in lockstep.error(*arguments, *longer, "--resume")
    lockstep(*arguments, "--set", "checkpoint.wall_time=1h")
    extended = lockstep.json(*arguments, *longer, "--resume")
    assert extended["checksum"] == lockstep.json(*arguments, *longer)["checksum"]


@pytest.fixture
def saved(lockstep):
    """A checkpoint of format 1, with its config as case.yaml."""
    shutil.copy(FIXTURES / "format1.yaml", lockstep.folder / "case.yaml")
    return shutil.copy(FIXTURES / "format1.h5.checkpoint", lockstep.folder / "case.h5.checkpoint")


def test_a_checkpoint_of_format_1_resumes_to_the_result_of_format_1(lockstep, saved, backend):
    lockstep("run", "case.yaml", "--resume", "--backend", backend)
    lockstep("compare", FIXTURES / "format1.h5", "case.h5")
    expected = attributes(FIXTURES / "format1.h5")
    assert attributes(lockstep.folder / "case.h5")["checksum"] == expected["checksum"]
    assert expected["format_version"] == 1


def test_a_result_of_format_1_can_be_exported_and_extended(lockstep):
    result = shutil.copy(FIXTURES / "format1.h5", lockstep.folder / "case.h5")
    rows = lockstep("export", result, "totals/energy").stdout.splitlines()[1:]
    assert [float(row.split(",")[-1]) for row in rows] == contents(result)["totals/energy"].tolist()
    assert_resumes(lockstep, lockstep.config((FIXTURES / "format1.yaml").read_text()), 500)


def test_a_checkpoint_in_3d_resumes_to_the_released_result(lockstep, backend):
    config = lockstep.config((FIXTURES / "format1_3d.yaml").read_text())
    saved = shutil.copy(
        FIXTURES / "format1_3d.h5.checkpoint", lockstep.folder / "case.h5.checkpoint"
    )
    assert saved_step(saved) == 50
    released = FIXTURES / "format1_3d.h5"
    assert_resumes(lockstep, config, 90, "--backend", backend)
    found = contents(lockstep.folder / "case.h5")
    for name, values in contents(released).items():
        assert_same_bits(found[name], values, name)
    assert attributes(lockstep.folder / "case.h5")["checksum"] == attributes(released)["checksum"]


def test_a_released_result_in_3d_can_be_exported_and_extended(lockstep):
    result = shutil.copy(FIXTURES / "format1_3d.h5", lockstep.folder / "case.h5")
    rows = lockstep("export", result, "monitors/out/power").stdout.splitlines()[1:]
    powers = contents(result)["monitors/out/power"]
    assert [float(row.split(",")[-1]) for row in rows] == powers.tolist()
    assert powers.all()
    assert_resumes(lockstep, lockstep.config((FIXTURES / "format1_3d.yaml").read_text()), 200)


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ("layers.0.drude.0.gamma=0.06", "layers.0.drude.0.gamma"),
        ("grid.cells=41", "grid.cells"),
        ("precision=f32", "precision"),
        ("time.dt=0.25", "time.dt"),
        ("boundary.left=pmc", "boundary.left"),
        ("sources.0.value=cos(t)", "sources.0.value"),
        ("probes.0.x=3", "probes.0.x"),
    ],
)
def test_other_physics_is_refused_by_its_key(lockstep, saved, change, key):
    assert f"`{key}" in lockstep.error("run", "case.yaml", "--resume", "--set", change)
    assert saved.read_bytes() == (FIXTURES / "format1.h5.checkpoint").read_bytes()
    assert lockstep.files() == {"case.yaml", saved.name}


def test_an_earlier_end_is_refused(lockstep, saved):
    message = lockstep.error("run", "case.yaml", "--resume", "--set", "time.steps=10")
    assert f"reached step {saved_step(saved)}" in message


def test_nothing_to_resume(lockstep):
    assert "nothing to resume" in lockstep.error("run", lockstep.config(ROD), "--resume")


def test_forgetting_resume_and_interrupting_keeps_the_old_checkpoint(lockstep, saved):
    before = saved.read_bytes()
    interrupt(lockstep, "case.yaml")
    assert (lockstep.folder / "case.h5.checkpoint.old").read_bytes() == before != saved.read_bytes()
    assert "--resume would continue" in lockstep("run", "case.yaml").stderr
    assert lockstep.files() == {"case.yaml", "case.h5"}


def test_a_signal_ends_a_set_up_that_takes_long(lockstep):
    def catches_sigterm(process):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(r"SigCgt:\s(\w+)", status)[1], 16) >> (signal.SIGTERM - 1) & 1

    # Finding the stable dt of all these variants would take hours.
    config = lockstep.config(ROD + "sweep: {k: {from: 1, to: 2, points: 1e5}}")
    changes = settings("grid.cells=1e7", "material.diffusivity=k + sin(x) / 2")
    with lockstep.start("run", config, *changes) as process:
        process.wait_until(lambda: catches_sigterm(process))
        process.terminate()
        assert "nothing was written" in process.finish(143)[1]
    assert lockstep.files() == {"case.yaml"}


def test_a_damaged_checkpoint_is_refused_by_its_checksum(lockstep, saved):
    good = saved.read_bytes()
    places = [0, 30, 511, 512, len(good) - 1, *random.Random(1).sample(range(len(good)), 10)]
    flipped = [good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :] for at in places]
    for damaged in [*flipped, good[:-1], good[:600], good + b"\0", b""]:
        saved.write_bytes(damaged)
        assert "checksum" in lockstep.error("run", "case.yaml", "--resume")
        assert lockstep.files() == {"case.yaml", saved.name}


def test_a_result_with_a_damaged_state_is_not_extended(lockstep):
    config = lockstep.config(ROD)
    result = lockstep.result(config, name="case.h5")
    with h5py.File(result, "r+") as file:
        file["state/fields"][0, 17] += 1e-9
    before = result.read_bytes()
    assert "checksum" in lockstep.error("run", config, "--resume", "--set", "time.steps=200")
    assert result.read_bytes() == before


@pytest.mark.parametrize("name", ["case.h5", "case.h5.checkpoint"])
def test_a_newer_format_is_refused_by_name(lockstep, saved, name):
    saved.unlink()
    newer = shutil.copy(FIXTURES / name.replace("case", "format1"), lockstep.folder / name)
    with h5py.File(newer, "r+") as file:
        file.attrs["format_version"] = 2
    commands = ["run case.yaml --resume", f"compare {name} {name}", f"export {name} t"]
    for command in commands:
        assert "format_version 2" in lockstep.error(*command.split())


def test_random_kills(lockstep):
    """LOCKSTEP_KILLS sets how many. They fall anywhere from the start to just past the end."""
    config = lockstep.config(CASES["maxwell"] + "checkpoint: {every: 410}")
    length = settings("time.steps=6000", "grid.cells=2000")
    earlier = lockstep.result(config, name="earlier.h5").read_bytes()
    began = time.monotonic()
    whole = lockstep.result(config, *length, name="whole.h5")
    duration = time.monotonic() - began
    expected = contents(whole)
    result, partial, checkpoint = (
        lockstep.folder / f"case.h5{end}" for end in ("", ".partial", ".checkpoint")
    )
    chance = random.Random(7)
    for _ in range(KILLS):
        result.write_bytes(earlier)
        with lockstep.start("run", config, *length):
            time.sleep(chance.uniform(0, 1.1 * duration))
        replaced = result.read_bytes() != earlier
        if replaced:
            assert_same_result(result, whole)
        frames = claimed_frames(partial)
        print(f"killed: {frames=} {replaced=} checkpoint={checkpoint.exists()}")
        if frames:
            found = contents(partial)
            for name in ("t", "step", "E", "H", "totals/energy"):
                assert_same_bits(found[name][:frames], expected[name][:frames], name)
        lockstep("run", config, *length, *["--resume"] * checkpoint.exists())
        assert_same_result(result, whole)
        assert lockstep.files() == {"case.yaml", "case.h5", "earlier.h5", "whole.h5"}
