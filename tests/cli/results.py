"""Reads result files without the program's help."""

import h5py
import numpy as np


def attributes(path):
    with h5py.File(path) as file:
        return dict(file.attrs)


def contents(path):
    """Every dataset that holds results, by path."""
    found = {}

    def add(name, item):
        if isinstance(item, h5py.Dataset) and name != "config" and not name.startswith("state/"):
            found[name] = item[()]

    with h5py.File(path) as file:
        file.visititems(add)
    return found


def assert_same_bits(found, expected, name=""):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype), name
    bits = f"u{found.itemsize}"
    differing = np.argwhere(np.atleast_1d(found.view(bits) != expected.view(bits)))
    assert differing.size == 0, f"{name} differs first at {differing[0]}"


def assert_same_result(path, expected_path):
    """All datasets, and all attributes but those that say what ran it."""
    found, expected = contents(path), contents(expected_path)
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        assert_same_bits(found[name], values, name)
    machine = {"backend": "", "device": ""}
    assert attributes(path) | machine == attributes(expected_path) | machine
    assert attributes(path)["status"] == "complete"


def claimed_frames(path):
    """How many frames a partial file holds now; 0 before it exists."""
    return attributes(path)["frames"] if path.exists() else 0
