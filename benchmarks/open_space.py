"""Absorbers, shapes and monitors: python3 open_space.py [FIGURE...]"""

import json

from dimensions import compare
from harness import BACKENDS, best_of_rounds, command, main, median_seconds, output_of, run


def gpu_rates() -> None:
    """A dipole in a sphere, on 512^3 cells with 12 of absorber a side, in f32."""
    for smoothing in "diagonal", "tensor":
        print(f"  smoothing: {smoothing}")
        backends = [{"backend": backend} for backend in BACKENDS.split(",")]
        compare("open_space", backends, {"grid.smoothing": smoothing})
    compare("open_space", [{"backend": "cuda"}], {"parameters.n": 256})


def gpu_monitors() -> None:
    """The same with a pulse, without and with a box of six flux planes at 50 frequencies."""
    pulse = "{pulse: {from: 33, to: 50}}"  # wavelengths
    settings = {"time.steps": 2400, "sources.0.value": pulse}
    faces = [
        {
            "name": f"face{2 * axis + side}",
            "type": "flux",
            "from": [place if a == axis else -150 for a in range(3)],
            "to": [place if a == axis else 150 for a in range(3)],
            "frequencies": {"from": 0.02, "to": 0.03, "points": 50},
        }
        for axis in range(3)
        for side, place in enumerate((-150, 150))
    ]
    plain = run("open_space", settings, backend="cuda")
    monitored = run("open_space", {**settings, "monitors": json.dumps(faces)}, backend="cuda")
    for key in "step_seconds", "wall_seconds":
        print(f"  {key}: {plain[key]:.3g} without, and {monitored[key]:.3g} with monitors")


def many_shapes() -> None:
    """Seconds to check a lattice of discs, with 8 x 8 cells for each."""

    def seconds(rows: int, columns: int) -> float:
        settings = {
            "grid": f"{{cells: [{8 * rows}, {8 * columns}], spacing: 1}}",
            "polarization": "Hz",
            "sources": "[]",
            "shapes": "[{circle: {center: [4, 4], radius: 2.7}, epsilon: 4,"
            f" repeat: {{count: [{rows}, {columns}], step: [8, 8]}}}}]",
        }
        return median_seconds(lambda: output_of(command("check", "open_space", settings)), 1)

    found = best_of_rounds(1, few=lambda: seconds(100, 100), many=lambda: seconds(316, 317))
    print(f"  100,000 shapes take {found['many'] / found['few']:.1f}x the time of 10,000")


if __name__ == "__main__":
    main(gpu_rates, gpu_monitors, many_shapes)
