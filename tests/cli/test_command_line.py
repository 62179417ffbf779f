"""Help, usage errors, listings, completion and what a terminal shows."""

import json
import os
import pty
import re
import select
import signal
import subprocess

import pytest
from cases import ROD, settings
from conftest import BACKENDS, ROOT

COMMANDS = [
    "run",
    "check",
    "bench",
    "validate",
    "compare",
    "converge",
    "plot",
    "export",
    "devices",
    "examples",
]
ENDLESS = [*settings("time.steps=1e12", "grid.cells=100"), "--backend", "reference"]


def test_help_lists_every_command_and_version_is_one_line(lockstep):
    text = lockstep("--help").stdout
    assert all(re.search(rf"^  {command} ", text, re.M) for command in COMMANDS)
    assert "Examples:" in text
    assert re.fullmatch(r"lockstep \d+\.\d+\.\d+\n", lockstep("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(lockstep, command):
    text = lockstep(command, "--help").stdout
    assert f"Example:\n  lockstep {command} " in text
    assert "--json" in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "--help"),
        ("rnu case.yaml", "did you mean 'run'"),
        ("run", "CONFIG is required"),
        ("run missing.yaml", "missing.yaml"),
        ("run case.yaml --stream 2", "did you mean '--streams'"),
        ("run case.yaml --streams 0", "streams"),
        ("run case.yaml --streams two", "two"),
        ("run case.yaml --backend cude", "cuda"),
        ("run case.yaml --memory-limit lots", "lots"),
        ("run case.yaml --set time.steps", "="),
        ("run case.yaml --set time.stpes=3", "did you mean 'steps'"),
        ("run case.yaml other.yaml", "other.yaml"),
        ("validate", "--suite"),
        ("validate case.yaml --backends cpu,gpu", "gpu"),
        ("bench case.yaml --repeats 0", "--repeats"),
        ("compare a.h5 b.h5 --atol -1", "--atol"),
        ("examples laplacain", "did you mean 'laplacian'"),
        ("completion tcsh", "bash"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(lockstep, arguments, words):
    lockstep.config(ROD)
    message = lockstep.error(*arguments.split())
    assert words in message
    assert lockstep.files() == {"case.yaml"}
    if arguments:
        report = lockstep.json(*arguments.split(), status=2)
        assert report["exit_status"] == 2 and words in report["error"]


def test_devices_says_why_a_backend_is_unavailable(lockstep, backends):
    assert set(backends) == set(BACKENDS)
    assert backends["reference"]["available"]
    text = lockstep("devices").stdout
    for entry in backends.values():
        assert entry["available"] == bool(entry["devices"]) != bool(entry["reason"])
        assert all(words in text for words in [entry["name"], entry["reason"], *entry["devices"]])


def test_it_starts_without_its_modules(bare_lockstep):
    listed = {entry["name"]: entry for entry in bare_lockstep.json("devices")["backends"]}
    assert "no opencl module" in listed["opencl"]["reason"]
    assert "no kokkos module" in listed["kokkos"]["reason"]
    config = bare_lockstep.config(ROD)
    assert bare_lockstep.json("run", config)["status"] == "complete"
    assert "unavailable" in bare_lockstep.error("run", config, "--backend", "opencl", status=3)
    linked = subprocess.check_output(["ldd", bare_lockstep.program], text=True)
    assert not re.search("libmpi|libOpenCL|libcuda|kokkos", linked)


def test_examples_are_the_shipped_configs(lockstep):
    listed = lockstep.json("examples")["examples"]
    assert {entry["name"] for entry in listed} == {p.stem for p in ROOT.glob("configs/*.yaml")}
    assert all(entry["summary"] for entry in listed)
    assert "laplacian" in lockstep("examples").stdout
    assert lockstep("examples", "laplacian").stdout == (ROOT / "configs/laplacian.yaml").read_text()
    assert lockstep.json("run", "laplacian", "--set", "grid.cells=10")["output"] == "laplacian.h5"


def test_a_failed_write_to_stdout_is_an_error(lockstep):
    with open("/dev/full", "w") as full, lockstep.start("examples", stdout=full) as process:
        assert "stdout" in process.finish(3)[1]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("va", "validate"),
        ("run x.yaml --res", "--resume"),
        ("compare --a", "--atol"),
        ("run --backend c", "cpu cuda"),
        ("examples lap", "laplacian"),
        ("run lap", ""),  # bash then offers files
    ],
)
def test_bash_completes(lockstep, typed, offered):
    script = lockstep("completion", "bash").stdout + (
        f"COMP_WORDS=(lockstep {typed}); COMP_CWORD={len(typed.split())}\n"
        'complete -p lockstep >&2 && { _lockstep; echo "${COMPREPLY[@]}"; }'
    )
    words = subprocess.check_output(["bash", "-c", script], cwd=lockstep.folder, text=True)
    assert sorted(words.split()) == offered.split()


def read_until(descriptor, pattern):
    text = ""
    while not re.search(pattern, text):
        assert select.select([descriptor], [], [], 120)[0], text
        more = os.read(descriptor, 4096)
        assert more, text
        text += more.decode()
    return text


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_shows_a_bar(lockstep, no_color):
    screen, terminal = pty.openpty()
    env = {"TERM": "xterm", "NO_COLOR": no_color}
    arguments = ["run", lockstep.config(ROD), *ENDLESS, "--json"]
    with lockstep.start(*arguments, stderr=terminal, env=env) as process:
        os.close(terminal)
        text = read_until(screen, r"\r\[.*\] +0%  \S+ updates/s  .* left")
        process.send_signal(signal.SIGINT)
        text += read_until(screen, r"\r +\r.*warning.* interrupted")
        assert json.loads(process.finish(130)[0])["status"] == "interrupted"
    os.close(screen)
    assert ("\033[" in text) == (not no_color)


def test_a_log_gets_plain_lines(lockstep):
    with lockstep.start("run", lockstep.config(ROD), *ENDLESS) as process:
        line = read_until(process.stderr.fileno(), "\n")
    assert re.fullmatch(r" +0%  \S+ updates/s  [\w. ]+ left\n", line)
