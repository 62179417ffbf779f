"""Draws for the `lockstep` program (api/plotter.cpp), which checks the flags and keeps the file.

The picture goes to stdout. Without a file, this only checks that the libraries can be imported.
Exit statuses 2 and 3 are the program's own, with the message as the last line of stderr. Any other
failure means that this Python cannot draw.
"""

import argparse
import json
import os
import sys
import warnings

from ..errors import InputError
from ..stored import read_file
from .choice import Choice


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m lockstep.plot", description=__doc__)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--format", choices=["png", "svg", "gif"], default="png")
    parser.add_argument("--dataset", action="append")
    parser.add_argument("--frame", action="append", type=int)
    parser.add_argument("--variant", type=int)
    parser.add_argument("--slice", action="append")
    parser.add_argument("--range")
    parser.add_argument("--limits")
    parser.add_argument("--log", action="store_true")
    parser.add_argument("--check", action="store_true", help="draw the config that stdin describes")
    given = parser.parse_args()

    # A notebook hands its own backend down to the programs that it starts, which may lack it.
    os.environ["MPLBACKEND"] = "agg"
    warnings.simplefilter("ignore")
    from .. import hdf5  # noqa: F401
    from .check import still_of_check
    from .contents import animation_of, still_of
    from .saving import picture_bytes

    if given.file is None and not given.check:
        return 0
    try:
        choice = Choice.of(
            given.dataset,
            given.frame,
            given.variant,
            given.range,
            given.limits,
            given.log,
            given.slice,
        )
        if given.check:
            stills = [still_of_check(json.load(sys.stdin))]
        elif given.format == "gif":
            stills = animation_of(read_file(given.file), choice)
        else:
            stills = [still_of(read_file(given.file), choice)]
        sys.stdout.buffer.write(picture_bytes(stills, given.format))
        sys.stdout.buffer.flush()
    except InputError as error:
        print(*str(error).split(), file=sys.stderr)
        return 2
    except Exception as error:
        print(f"could not draw {given.file or 'the config'}: {error!r}", file=sys.stderr)
        return 3
    return 0


if __name__ == "__main__":
    sys.exit(main())
