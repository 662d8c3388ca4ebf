"""Time every command and public function on a small input, and on one ten times larger.

python benchmarks/commands.py [--clock] [--seed N] [WORD...]

With words, only the rows that hold one of them. A command is timed from start to exit. The small
inputs are a field of 32 x 80 x 80, 10,000 samples, 200 points, 10,000 winds, 500 series of 128
values, two groups of 20 images of 128 x 128, and 10 photos. window.py times the window.
"""

import argparse
import compileall
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import chdir
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import stereoview

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from data.fetch import services
from data.fetch.conftest import Handler
from rigs.workloads import COMMANDS, write_inputs

SCALES = 1, 10
WITHOUT_INPUT = "--help", "doctor", "demo -o out.png"
FUNCTIONS = (
    "load('field.nc')",
    "load('samples.csv')",
    "load_samples('samples.csv')",
    "load_series('series.csv')",
    "load_forcing('wind.csv')",
    "load_groups('a.nc', 'b.nc')",
    "load_photos('pictures')",
    "simulate(field, level=2)",
    "forecast(field, level=2)",
    "fit(field, level=2, members=2)",
    "score(field, model, level=2)",
    "track(field, level=2)",
    "periods(field)",
    "periods(samples)",
    "seasons(field, level=2)",
    "seasons(samples)",
    "power_map(field, 10)",
    "predict(samples, points)",
    "probability_map(samples)",
    "outliers(samples)",
    "regions(a, b)",
    "RegionClassifier(a, b).predict(a)",
    "similar(series)",
    "cluster(series, 4)",
    "photos('pictures')",
    "Viewer(field, level=2).snapshot()",
    "Viewer(field, level=2, scene='cube').snapshot()",
    "Explorer(series).snapshot()",
    "PhotoBrowser('pictures').snapshot()",
    "view_regions(found).snapshot()",
)


def processor_time() -> float:
    """Of this process and its finished children."""
    return time.process_time() + sum(os.times()[2:4])


def seconds(job: Callable[[], object], folder: Path, now: Callable[[], float]) -> float:
    """With an empty cache of photos and downloads."""
    shutil.rmtree(folder.parent / "cache/stereoview", ignore_errors=True)
    with chdir(folder):
        start = now()
        job()
        return now() - start


def run(command: str) -> None:
    done = subprocess.run(
        [sys.executable, "-m", "stereoview", *command.split()], capture_output=True
    )
    if done.returncode:
        sys.exit(f"{command}: {done.stderr.decode()}")


def names_in(folder: Path) -> dict[str, Any]:
    """The public names, and the inputs as a program would hold them."""
    names = {name: getattr(stereoview, name) for name in stereoview.__all__}
    names |= {name: stereoview.load(folder / f"{name}.nc") for name in ("field", "model", "a", "b")}
    return names | {
        "samples": stereoview.load_samples(folder / "samples.csv"),
        "points": pd.read_csv(folder / "points.csv", parse_dates=[0]).rename(
            columns={"date": "time"}
        ),
        "series": stereoview.load_series(folder / "series.csv").values,
        "found": stereoview.regions(names["a"], names["b"]),
    }


def erddap(scale: int) -> Callable[..., Any]:
    times = pd.date_range("2018-01-01", periods=30 * scale)
    return services.Erddap(services.ocean(times, *np.linspace((29, 276), (25, 280), 100).T))


def habsos(scale: int) -> Callable[..., Any]:
    times = pd.date_range("2018-01-01", "2018-12-31", 1000 * scale)
    return services.Habsos(services.samples(times), 2000)


def ndbc(scale: int) -> Callable[..., Any]:
    times = pd.date_range("2018-01-01", periods=5000 * scale, freq="10min")
    text = services.buoy(*((time, 270, 5.0) for time in times))
    return services.Ndbc({"historical/stdmet/42036h2018.txt.gz": text})


# Each with its stand-in, whose own time is counted too, and the path at which that answers.
FETCHES = {
    "fetch chlorophyll --box -84,25,-80,29 -o out.nc": (erddap, "/erddap"),
    "fetch counts --box -84,25,-80,29 -o out.csv": (habsos, "/MapServer/0"),
    "fetch wind --station 42036 -o out.csv": (ndbc, ""),
}


def fetch(command: str, service: Callable[..., Any], root: str) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.service, server.asked, server.faults = service, [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}{root}"
        run(f"{command} --start 2018 --end 2018 --server {address}")
        server.shutdown()


def print_row(name: str, times: list[float]) -> None:
    cells = [f"{each:.2f}" for each in times]
    cells += [f"{times[1] / times[0]:.1f}"] if times[1:] else ["", ""]
    print(f"| `{name}` |", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--clock", action="store_true", help="in place of processor time")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    if untimed := [
        name
        for name in stereoview.__all__
        if not name.endswith("Error") and not any(f.startswith(f"{name}(") for f in FUNCTIONS)
    ]:
        sys.exit(f"Add a row for {', '.join(untimed)}.")
    logging.disable()
    compileall.compile_dir(Path(stereoview.__file__).parent, quiet=1)  # as installing does
    os.environ["no_proxy"] = "127.0.0.1"
    timed = partial(seconds, now=time.perf_counter if asked.clock else processor_time)

    def chosen(rows: Iterable[str]) -> list[str]:
        return [row for row in rows if any(word in row for word in asked.words)]

    with tempfile.TemporaryDirectory() as top:
        os.environ["XDG_CACHE_HOME"] = f"{top}/cache"
        folders = [Path(tempfile.mkdtemp(dir=top)) for _ in SCALES]
        for folder, scale in zip(folders, SCALES, strict=True):
            write_inputs(folder, scale, asked.seed)
        unit = "seconds" if asked.clock else "seconds of processor time"
        print(f"| {unit} | small | ten times larger | growth |\n|---|--:|--:|--:|")
        spaces = [*map(names_in, folders)] if chosen(FUNCTIONS) else []
        for call in chosen(FUNCTIONS):
            jobs = [partial(eval, call, names) for names in spaces]
            timed(jobs[0], folders[0])  # loads its kernels, or compiles them for the commands too
            print_row(call, [*map(timed, jobs, folders)])
        for command in chosen(COMMANDS):
            print_row(command, [timed(partial(run, command), folder) for folder in folders])
        for command in chosen(FETCHES):
            service, root = FETCHES[command]
            jobs = [partial(fetch, command, service(scale), root) for scale in SCALES]
            print_row(command, [*map(timed, jobs, folders)])
        for command in chosen(WITHOUT_INPUT):
            print_row(command, [timed(partial(run, command), folders[0])])


if __name__ == "__main__":
    main()
