"""Time the photo browser on 10,000 pictures: from a change to its finished 1920 x 1080 picture.

python benchmarks/browser.py [--keep FOLDER]
"""

import argparse
import os
import tempfile
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from photos import command, least_seconds, make_small, report

import stereoview


def main(folder: Path) -> None:
    if not folder.exists():
        make_small(folder)
    with stereoview.PhotoBrowser(folder, cropped_faces=True) as browser:
        turns = count(1)

        def regroup(view: str) -> None:
            browser.set(view=view, colour_weight=next(turns) / 21)  # never the usual, kept tree
            browser.snapshot()

        def change(**settings: Any) -> None:
            browser.set(**settings)
            browser.snapshot()

        browser.snapshot()
        views = "groups", "events", "matrix", "timeline", "map", "faces"
        report(
            [f"new weights, in {view}" for view in views],
            least_seconds(*(partial(regroup, view) for view in views)),
        )
        jobs = {
            "to people": partial(change, view="people"),
            "to eigenfaces, once they are fitted": partial(change, view="eigenfaces"),
            "a picture and its neighbours": partial(change, photo=browser.album.table.file[0]),
            "to groups": partial(change, view="groups"),
            "a turn of the camera": lambda: change(azimuth=next(turns)),
        }
        report([*jobs], least_seconds(*jobs.values()))
    whole = partial(command, folder, "--cropped-faces", "-o", folder.with_suffix(".png"))
    report(["the whole command again, to a PNG"], least_seconds(whole))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the pictures")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (home := (asked.keep or Path(scratch)).absolute()).mkdir(exist_ok=True)
        os.environ |= {f"XDG_{kind.upper()}_HOME": str(home / kind) for kind in ("cache", "data")}
        main(home / "small")
