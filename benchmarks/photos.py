"""Time the first reading of photos against Pillow loops, a second opening, and regrouping.

python benchmarks/photos.py [--keep FOLDER] [indexing] [opening]
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.metrics import adjusted_rand_score

import stereoview
from stereoview.albums import Weights
from stereoview.analysis.arranging import branches_of, layout_of
from stereoview.data.photos.index import Index

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from snapshots import exif_of, packet, snap

LARGE, SMALL, EVENTS = 40, 10_000, 400


def least_seconds(*jobs: Callable[[], object], rounds: int = 3) -> np.ndarray:
    """Each job's best time on the clock and on the processor, over some rounds turn about."""

    def timed(job: Callable[[], object]) -> tuple[float, float]:
        clock, processor = time.perf_counter(), sum(os.times()[:4])
        job()
        return time.perf_counter() - clock, sum(os.times()[:4]) - processor

    return np.min([[*map(timed, jobs)] for _ in range(rounds)], axis=0)


def report(names: list[str], seconds: np.ndarray) -> None:
    for name, (clock, processor) in zip(names, seconds, strict=True):
        print(f"  {name:44}{clock:6.2f} s, and {processor:5.2f} s of processor time")


def command(folder: Path, *flags: object) -> None:
    words = [sys.executable, "-m", "stereoview", "photos", *map(str, (folder, *flags))]
    subprocess.run(words, stdout=subprocess.DEVNULL, check=True)


def make_large(folder: Path) -> None:
    """Detail at every scale, so that the files are of a phone's size."""
    random, total = np.random.default_rng(0), np.full((3000, 4000, 3), 128, np.float32)
    for step, strength, colours in ((250, 40, 3), (50, 20, 3), (8, 12, 1), (2, 6, 1), (1, 2, 1)):
        for colour in range(colours):
            noise = random.normal(0, strength, (3000 // step, 4000 // step)).astype(np.float32)
            layer = np.asarray(Image.fromarray(noise).resize((4000, 3000)))
            total[..., colour : colour + 4 - colours] += layer[..., None]
    image = Image.fromarray(total.clip(0, 255).astype(np.uint8))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=92, exif=exif_of(datetime(2020, 1, 1), (9, 9)))
    folder.mkdir()
    for number in range(LARGE):
        (folder / f"{number}.jpg").write_bytes(jpeg.getvalue() + bytes([number]))


def pillow_loop(folder: Path, whole: bool) -> None:
    for path in folder.iterdir():
        with Image.open(path) as image:
            image.getexif()
            if whole:
                image.load()
            image.thumbnail((256, 256))  # which by itself decodes at a reduced size
            image.histogram()


def indexing(home: Path) -> None:
    if not (folder := home / "large").exists():
        make_large(folder)

    def anew(read: Callable[..., object], *flags: str, **options: object) -> None:
        Index(folder).path.unlink(missing_ok=True)
        read(folder, *flags, **options)

    print(f"{LARGE} JPEGs of 12 megapixels and {(folder / '0.jpg').stat().st_size / 1e6:.1f} MB")
    loops = partial(pillow_loop, folder, True), partial(pillow_loop, folder, False)
    ours = partial(anew, stereoview.load_photos, faces=False), partial(anew, command, "--no-faces")
    seconds = least_seconds(*loops, *ours)
    names = ["Pillow, decoding whole", "Pillow's thumbnail", "stereoview, without faces"]
    report([*names, "the same as a whole command"], seconds)
    print("  {:.1f} and {:.1f} times as fast".format(*seconds[:2, 0] / seconds[2, 0]))


def make_small(folder: Path) -> None:
    """Events of up to three hours, over ten years. A third have no place, and a few no time."""
    random = np.random.default_rng(0)
    days, places = random.permutation(3650)[:EVENTS], random.uniform(-60, 60, (EVENTS, 2))
    colours, shares = random.uniform(40, 215, (EVENTS, 3)), random.dirichlet(np.ones(EVENTS))
    for number, event in enumerate(random.choice(EVENTS, SMALL, p=shares)):
        taken = datetime(2010, 1, 1, 12) + timedelta(int(days[event]), random.uniform(0, 10_800))
        place = tuple(places[event] + random.normal(0, 0.003, 2))
        snap(
            folder / f"{event}/{number}.jpg",
            random.normal(random.normal(colours[event], 15), 20, (48, 64, 3)).clip(0, 255),
            taken if random.random() > 0.02 else None,
            place if random.random() > 0.33 else None,
            packet(tags=[f"tag {event % 30}"] * (random.random() < 0.5)),
        )


def opening(home: Path) -> None:
    if not (folder := home / "small").exists():
        make_small(folder)
    print(f"{SMALL:,} small JPEGs in {EVENTS} events")
    for flag in ("--no-faces", "--cropped-faces"):
        run = partial(command, folder, "--json", flag)
        run()
        report([f"the command again, with {flag}"], least_seconds(run))
    album = stereoview.load_photos(folder, cropped_faces=True)

    def regroup(weights: Weights, to_draw: bool = False) -> np.ndarray:
        grouping = album.grouped(weights)
        if to_draw:
            branches_of(grouping.tree), layout_of(grouping.items)
        return grouping.events()

    unusual = Weights(colour_weight=0.3)  # the tree of the usual weights comes from the index
    jobs = {
        "regrouping": partial(regroup, unusual),
        "regrouping by colour alone": partial(regroup, Weights(0, 0, 1, 0, 0)),
        "regrouping, with dendrogram and 3D layout": partial(regroup, unusual, True),
    }
    report([*jobs], least_seconds(*jobs.values()))
    truth = album.table.file.str.partition("/")[0]
    print(
        f"  adjusted Rand index of the events: {adjusted_rand_score(truth, regroup(Weights())):.3f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["indexing", "opening"])
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the pictures")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (home := (asked.keep or Path(scratch)).absolute()).mkdir(exist_ok=True)
        os.environ |= {f"XDG_{kind.upper()}_HOME": str(home / kind) for kind in ("cache", "data")}
        for part in asked.parts:
            {"indexing": indexing, "opening": opening}[part](home)
