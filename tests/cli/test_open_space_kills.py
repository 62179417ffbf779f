"""A run in 3D with absorbers, shapes and monitors is killed again and again, and keeps its bits."""

import os
import signal
from pathlib import Path

import pytest
from cases import settings
from results import contents
from test_open_space_split import scene
from test_resume import assert_resumes, saved_step

CPU = ("--backend", "cpu", "--threads", 1)
# The pulse is still under way at the first checkpoints, so the sums have more to add.
SAVING = {"checkpoint": {"every": 23}, "output": {"every": 50, "probe_every": 5, "slice": {"z": 3}}}


def ranks_of(launcher):
    lists = Path(f"/proc/{launcher.pid}/task").glob("*/children")
    return [int(pid) for path in lists for pid in path.read_text().split()]


def kill(lockstep, config, number, *arguments, launcher=()):
    """Signals a run, or its last rank, once it has saved a later step. Returns the saved step."""
    checkpoint = lockstep.folder / "case.h5.checkpoint"
    before = saved_step(checkpoint) if checkpoint.exists() else 0
    flags = [*CPU, *settings("time.steps=1e5"), *["--resume"] * checkpoint.exists(), *arguments]
    with lockstep.start("run", config, *flags, launcher=launcher) as process:
        process.wait_until(lambda: checkpoint.exists() and saved_step(checkpoint) > before)
        os.kill(ranks_of(process)[-1] if launcher else process.pid, number)
        process.finish(128 + number if launcher or number == signal.SIGTERM else -number)
    return saved_step(checkpoint)


def assert_ends_as_without_a_break(lockstep, config, step):
    assert_resumes(lockstep, config, step + 77, *CPU)
    assert lockstep.files() == {"case.yaml", "case.h5", "result.h5"}
    assert contents(lockstep.folder / "case.h5")["monitors/a/power"].all()


@pytest.mark.parametrize("kind", ["light in 3D", "sound in 3D in f32", "scattering of light in 3D"])
def test_kills_in_a_row(lockstep, kind):
    config = lockstep.config(scene(kind) | SAVING)
    kill(lockstep, config, signal.SIGKILL)
    kill(lockstep, config, signal.SIGTERM, "--streams", 2)
    step = kill(lockstep, config, signal.SIGKILL, "--streams", 3)
    assert_ends_as_without_a_break(lockstep, config, step)


def test_kills_of_a_rank(lockstep, mpirun):
    config = lockstep.config(scene("light in 3D") | SAVING)
    kill(lockstep, config, signal.SIGTERM, launcher=mpirun(2))
    step = kill(lockstep, config, signal.SIGKILL, launcher=mpirun(3))
    assert_ends_as_without_a_break(lockstep, config, step)
