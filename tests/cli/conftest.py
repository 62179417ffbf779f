"""Fixtures for tests that use the program as a user does.

LOCKSTEP_PROGRAM names the program; the default is the one that ./dev builds.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("LOCKSTEP_PROGRAM", ROOT / "build/bin/lockstep")).resolve()
BACKENDS = ["reference", "cpu", "opencl", "kokkos", "cuda"]


class Lockstep:
    """Runs the program in a folder of its own."""

    def __init__(self, folder, program=PROGRAM):
        self.folder = folder
        self.program = program

    def command(self, *arguments):
        return [str(self.program), *map(str, arguments)]

    def __call__(self, *arguments, status=0, launcher=(), env=None, **options):
        """Returns the finished process, which must have exited with `status` unless it is None."""
        done = subprocess.run(
            [*launcher, *self.command(*arguments)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
            **options,
        )
        assert status in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def config(self, content, name="case.yaml"):
        """Saves YAML text, or a dictionary, and returns its path."""
        path = self.folder / name
        text = content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False)
        path.write_text(text, encoding="utf-8")
        return path


@pytest.fixture
def lockstep(tmp_path):
    return Lockstep(tmp_path)


@pytest.fixture(scope="module")
def backends():
    """What `lockstep devices` says of each backend, by name."""
    return {entry["name"]: entry for entry in Lockstep(ROOT).json("devices")["backends"]}


@pytest.fixture(params=BACKENDS)
def backend(request, backends):
    """Each backend's name. One that this machine lacks is skipped, with the reason."""
    entry = backends[request.param]
    if not entry["available"]:
        pytest.skip(f"{request.param}: {entry['reason']}")
    return request.param
