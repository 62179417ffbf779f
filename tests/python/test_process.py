"""The package is a good guest: it stops, shares threads, and leaves the process as it was."""

import os
import pty
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lockstep
import pytest

from .samples import CONFIGS, ROD

PRELUDE = f"""
import ctypes, os, signal, sys, threading, time
import numpy as np
import lockstep
ROD = {ROD!r}
ENDLESS = {{"time.steps": 1e12, "grid.cells": 20_000}}

def interrupted(call):
    # A shell's background job starts with SIGINT ignored, and Python then leaves it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread needs the GIL, so this also shows that the call lets go of it.
    threading.Timer(1.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        call()
    except KeyboardInterrupt:
        return True
"""


@pytest.fixture
def script(tmp_path):
    """Runs code in a new interpreter, and fails if that does."""

    def run(code, **options):
        command = [sys.executable, "-c", PRELUDE + code]
        options = options or {"capture_output": True}
        done = subprocess.run(command, cwd=tmp_path, timeout=300, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_ctrl_c_stops_a_run_and_the_backend_stays_usable(script, backend):
    done = script(f"""
before = lockstep.run(ROD, backend="{backend}").attrs["checksum"]
assert interrupted(lambda: lockstep.run(ROD, set=ENDLESS, backend="{backend}"))
assert lockstep.run(ROD, backend="{backend}").attrs["checksum"] == before and not os.listdir()
""")
    assert done.stdout == done.stderr == ""


def test_ctrl_c_saves_a_checkpoint_and_stops_the_other_jobs(script):
    script("""
assert interrupted(lambda: lockstep.validate(ROD, set=ENDLESS, backends="cpu"))
assert interrupted(lambda: lockstep.bench(ROD, set=ENDLESS, backends="cpu"))
assert not os.listdir()
assert interrupted(lambda: lockstep.run(ROD, "a.h5", ENDLESS))
further = {**ENDLESS, "time.steps": lockstep.open("a.h5.partial").attrs["steps"] + 5}
resumed = lockstep.run(ROD, "a.h5", further, resume=True)
assert resumed.attrs["checksum"] == lockstep.run(ROD, set=further).attrs["checksum"]
""")


def test_ctrl_c_leaves_a_stepper_s_arrays_at_a_whole_step(script):
    script("""
stepper = lockstep.Stepper(ROD, ENDLESS)
u = stepper.state()["u"]
assert interrupted(lambda: stepper.advance(10**11, u=u))
stepper.advance(3, u=u)
assert np.array_equal(u, lockstep.run(ROD, set={**ENDLESS, "time.steps": stepper.step})["u"][-1])
""")


def test_ctrl_c_stops_a_set_up(script):
    script("""
# To check the material of each cell of each variant would take hours.
VAST = {"grid.cells": 1e7, "material.diffusivity": "a + sin(x)", "sweep.a": np.arange(2, 1e5)}
assert interrupted(lambda: lockstep.check(ROD, VAST))
assert interrupted(lambda: lockstep.run(ROD, "a.h5", VAST))
assert not os.listdir() and lockstep.run(ROD).attrs["steps"] == 200
""")


def test_ctrl_c_anywhere_in_a_short_call_leaves_nothing_to_wait_for(script):
    script("""
signal.signal(signal.SIGALRM, signal.default_int_handler)
stepper = lockstep.Stepper(ROD)
u = stepper.state()["u"]
for delay in np.linspace(1e-5, 1e-3, 2000):
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        while True:
            stepper.advance(1, u=u)
    except KeyboardInterrupt:
        pass
stepper.advance(1, u=u)
assert np.array_equal(u, lockstep.run(ROD, set={"time.steps": stepper.step})["u"][-1])
""")


def test_a_busy_stepper_answers_and_ctrl_c_ends_the_wait_for_it(script):
    script("""
stepper = lockstep.Stepper(ROD, ENDLESS)
threading.Thread(target=lambda: stepper.advance(10**11, **stepper.state()), daemon=True).start()
while stepper.backend == "auto":
    time.sleep(0.01)
assert interrupted(lambda: stepper.advance(1, **stepper.state())) and stepper.step == 0
""")


def test_python_can_exit_while_daemon_threads_are_in_calls(script, tmp_path):
    done = script("""
def short_runs():
    while True:
        lockstep.run(ROD)

for job in short_runs, lambda: lockstep.run(ROD, "a.h5", ENDLESS):
    threading.Thread(target=job, daemon=True).start()
while not os.path.exists("a.h5.partial"):
    time.sleep(0.01)
""")
    assert done.stderr == "" and (tmp_path / "a.h5.checkpoint").exists()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes_returns_results(script, method):
    script(f"""
import functools, multiprocessing
run = functools.partial(lockstep.run, ROD, set={{"grid.cells": 100_000}}, backend="cpu", threads=2)
expected = run()["u"]
with multiprocessing.get_context("{method}").Pool(2) as pool:
    held, stored = pool.map(run, [None, "a.h5"])
assert held["u"].identical(expected) and stored["u"].identical(expected)
""")


def test_a_stepper_s_bar_can_be_asked_for(script):
    done = script("""
stepper = lockstep.Stepper(ROD, ENDLESS, progress=True)
assert interrupted(lambda: stepper.advance(10**11, **stepper.state()))
""")
    assert "updates/s" in done.stderr


def test_a_terminal_shows_a_bar_and_erases_it(script):
    ours, theirs = pty.openpty()
    code = "assert interrupted(lambda: lockstep.run(ROD, set=ENDLESS))"
    script(code, stderr=theirs, env={**os.environ, "TERM": "xterm"})
    shown = os.read(ours, 1 << 16).decode()
    assert "updates/s" in shown and shown.endswith(" " * 20 + "\r")


def test_signal_handlers_and_the_rounding_mode_are_left_alone(script, backend):
    if os.uname().machine != "x86_64":
        pytest.skip("names a rounding mode by its number on x86-64")
    script(f"""
libc, libm, UPWARD = ctypes.CDLL(None), ctypes.CDLL("libm.so.6"), 0x800
def handlers():
    actions = [ctypes.create_string_buffer(256) for _ in range(32)]
    for number, action in enumerate(actions):
        libc.sigaction(number, None, action)
    return [action.raw[:8] for action in actions]

before = handlers()
expected = lockstep.run(ROD, backend="cpu").attrs["checksum"]
libm.fesetround(UPWARD)
lockstep.devices()
assert lockstep.run(ROD, backend="{backend}", threads=2).attrs["checksum"] == expected
lockstep.Stepper(ROD, backend="{backend}")
assert handlers() == before and libm.fegetround() == UPWARD
""")


@pytest.mark.filterwarnings("ignore::lockstep.LockstepWarning")
def test_calls_from_several_threads(backend, tmp_path):
    configs = [CONFIGS["heat"], CONFIGS["custom"]] * 4

    def checksum(number):
        output = tmp_path / f"{number}.h5" if number % 3 else None
        result = lockstep.run(configs[number], output, backend=backend, threads=1 + number % 2)
        return result.attrs["checksum"]

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(checksum, range(len(configs))))
    assert found == [lockstep.run(config).attrs["checksum"] for config in configs]


def test_many_calls_do_not_grow_memory(script):
    script("""
def resident_after(calls):
    for _ in range(calls):
        lockstep.run(ROD, set={"initial.u": np.ones(300)})["u"]
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")

warm = resident_after(100)
assert resident_after(1000) - warm < 1 << 20
""")


@pytest.mark.parametrize("other", ["h5py", "torch"])
@pytest.mark.parametrize("first", [True, False])
def test_it_works_beside_another_library_in_either_order(script, other, first):
    pytest.importorskip(other)
    steps = [f"import {other}", "lockstep.run(ROD, 'a.h5')"]
    use = "h5py.File('a.h5')['u'][-1]" if other == "h5py" else "torch.ones(3).sum()"
    script("\n".join([*(steps if first else steps[::-1]), use, "lockstep.run(ROD, 'b.h5')['u']"]))


@pytest.mark.parametrize(("name", "needs"), [("torch_loop", "torch"), ("coating", "scipy")])
def test_an_example_runs(script, name, needs):
    pytest.importorskip(needs)
    path = Path(__file__).parents[2] / f"examples/{name}.py"
    printed = script(f"import runpy; runpy.run_path({str(path)!r})").stdout
    # Transfer matrices put the best coating at 107.2 nm and 52.2 nm.
    assert ("the bits are the same" if needs == "torch" else "best: 107.") in printed


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual_s_first_script_runs(script, tmp_path, page):
    text = (Path(__file__).parents[2] / page).read_text()
    script(text.partition("```python\n")[2].partition("```")[0])
    assert len(list(tmp_path.glob("*.png"))) == 1
