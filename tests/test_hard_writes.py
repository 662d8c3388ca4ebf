"""Every kind of write, on a disk that fills and in a process that is killed half-way.

A limit on the size of files does both: the write that passes it fails, or, with the system's
default for SIGXFSZ, ends the process there and then.
"""

import gc
import multiprocessing
import os
import signal
import sys
import time
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from shapes import placed
from snapshots import snap

import stereoview
from stereoview import SettingError
from stereoview.analysis.regions.export import write_regions
from stereoview.analysis.tracking.export import write_tracks
from stereoview.analysis.tracking.picks import Pick, save_picks
from stereoview.app import movie, resume
from stereoview.app.calibration import Calibration
from stereoview.app.export import save_picture
from stereoview.app.saving import save_files, screenshot_of
from stereoview.cli.demo import demo
from stereoview.data import synthetic
from stereoview.data.fetch.client import Client
from stereoview.data.fetch.erddap import _save as save_download
from stereoview.data.field import as_field
from stereoview.data.lazy import values_from
from stereoview.data.photos.export import write_photos
from stereoview.data.photos.index import Index
from stereoview.data.photos.marks import Mark, change_marks
from stereoview.data.series.writing import write_cluster_map, write_clusters
from stereoview.data.sources import find_files
from stereoview.data.volumes import write_nifti
from stereoview.data.writing import write_csv, write_netcdf
from stereoview.fetching import Network
from stereoview.files import check_output, written_together
from stereoview.input.actions import ACTIONS
from stereoview.scene.room import Room, load_room, save_room
from stereoview.scene.settings import Output, Settings
from stereoview.scene.tour import Data, Tour, load_tour, stop_of, with_stop
from stereoview.sim import fitting

resource = pytest.importorskip("resource", reason="only Unix can limit the size of files")
pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely without exec"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning"),
]

ACTION = {action.name: action for action in ACTIONS}
NOISE = np.random.default_rng(0).random((12, 48, 64), np.float32)
PICTURES = [np.uint8(255 * NOISE[n : n + 3].T) for n in range(9)]


def download(made, path):
    save_download(xr.Dataset({"a": placed(NOISE).rename(lon="longitude")}), path)


def cached_reply(made, path):
    client = Client(Network(refresh=True, cache=str(path)))
    client.get("a", Path.read_bytes, None, lambda _, file: file.write_bytes(NOISE.tobytes()))


def fitted(made, path):
    result = {"level": 1, "parameters": {"growth": 0.1}, "warnings": []}
    fitting._save(path, result | {"training": {"brier": 0.1}, "test": None})


WRITES = {
    "a.png": lambda made, path: save_picture(PICTURES[0], path),
    "a.jps": lambda made, path: save_picture(PICTURES[0], path),
    "a.gif": lambda made, path: movie.write_gif(PICTURES, path, 10),
    "a.mp4": lambda made, path: movie.write_video(iter(PICTURES), path, 10, Output()),
    "a.mkv": lambda made, path: movie.write_video(iter(PICTURES), path, 10, Output()),
    "field.nc": lambda made, path: write_netcdf(made["field"], path),
    "lazy.nc": lambda made, path: write_netcdf(made["lazy"], path),
    "map.nc": lambda made, path: write_cluster_map(made["series"], made["labels"], "", path),
    "regions.nc": lambda made, path: write_regions(made["regions"], path),
    "download.nc": download,
    "a.nii": lambda made, path: write_nifti(NOISE, None, path),
    "a.nii.gz": lambda made, path: write_nifti(NOISE, None, path),
    "a.csv": lambda made, path: write_csv(pd.DataFrame(NOISE[0]), path),
    "a.geojson": lambda made, path: write_tracks(made["tracks"], path),
    "photos.xml": lambda made, path: write_photos(made["photos"], path),
    "photos.json": lambda made, path: write_photos(made["photos"], path),
    "tour.toml": lambda made, path: with_stop(Tour(path, Data(("a.nc",))), stop_of(Settings())),
    "room.toml": lambda made, path: save_room(Room(), path),
    "parameters.toml": fitted,
    "picks.toml": lambda made, path: save_picks(path, [Pick(1, 2, 3)], 1, {}),
    "resume": lambda made, path: resume.save_resume(Data(("a.nc",)), Settings(), None, None),
    "names": lambda made, path: change_marks(lambda old: [*old, Mark("", "a.jpg", b"", name="A")]),
    "cache": cached_reply,
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder, field = tmp_path_factory.mktemp("made"), as_field(placed(NOISE))
    snap(folder / "a.png", time=datetime(2020, 1, 1))
    with pytest.MonkeyPatch.context() as patch:
        for kind in ("CACHE", "DATA"):
            patch.setenv(f"XDG_{kind}_HOME", str(folder / ".private"))
        photos = stereoview.photos(folder, faces=False)
    series = stereoview.load_series(field[:, :8, :8])
    return {
        "field": field,
        "lazy": field.copy(data=values_from(NOISE.__getitem__, NOISE.shape)),
        "series": series,
        "labels": np.arange(len(series)) % 3,
        "regions": stereoview.regions(NOISE[:6], NOISE[6:], permutations=100),
        "tracks": stereoview.track(placed(np.ones((3, 4, 5)) * [0, 2, 2, 0, 0]), level=1),
        "photos": photos,
    }


def limited(work, most_bytes, dies=False):
    """What `work` gives or raises in another process; or the signal that ends that process."""

    def child():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if dies else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, resource.RLIM_INFINITY))
        try:
            results.put(work())
        except Exception as error:
            results.put(error)

    forking = multiprocessing.get_context("fork")
    results, process = forking.SimpleQueue(), forking.Process(target=child, daemon=True)
    process.start()
    process.join(120)
    return -process.exitcode if results.empty() else results.get()


def make_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_only_marked_leftovers(folder, before):
    after = contents(folder)
    assert before.items() <= after.items()
    for path in after.keys() - before.keys():
        assert ".stereoview-partial-" in str(path) and "unfinished" in str(path.relative_to(folder))


@pytest.mark.parametrize("name", WRITES)
def test_a_write_that_is_cut_short_leaves_the_earlier_file(made, tmp_path, name):
    def write():
        WRITES[name](made, tmp_path / name)

    write()
    before = contents(tmp_path)
    size = max(map(len, before.values()))
    for most in (0, size // 2, size - 1):
        error = limited(write, most)
        assert isinstance(error, SettingError), (most, error)
        assert "File too large. Make room" in str(error) and "partial" not in str(error)
        assert contents(tmp_path) == before
    assert limited(write, size // 2, dies=True) == signal.SIGXFSZ
    assert_only_marked_leftovers(tmp_path, before)
    write()


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_of_results_comes_whole_or_not_at_all(made, tmp_path, exists):
    def write():
        return write_clusters(made["series"], made["labels"], folder)

    folder = tmp_path / "clusters"
    if exists:
        folder.mkdir()
        (folder / "mine.csv").write_text("kept")
    before = contents(tmp_path)
    assert str(limited(write, 2000)).startswith(f"Cannot write {folder}: File too large")
    assert contents(tmp_path) == before and folder.exists() == exists
    assert limited(write, 2000, dies=True) == signal.SIGXFSZ
    assert_only_marked_leftovers(tmp_path, before)
    assert sorted([*write(), *before]) == sorted(find_files(tmp_path))


def test_the_demos_files_come_together_or_not_at_all(made, tmp_path, monkeypatch):
    def write():
        demo(write_data=tmp_path / "files")

    monkeypatch.setattr(synthetic, "demo_observations", lambda: made["field"][:1])
    monkeypatch.setattr(synthetic, "demo_model", lambda: made["field"])
    monkeypatch.setattr(synthetic, "demo_samples", lambda: pd.DataFrame(NOISE[0]))
    assert "Make room" in str(limited(write, 60_000))  # which the first file fits in
    assert not [*tmp_path.iterdir()]
    assert limited(write, 60_000, dies=True) == signal.SIGXFSZ
    assert_only_marked_leftovers(tmp_path, {})
    write()
    assert len([*tmp_path.glob("files/*")]) == 3


def test_the_photo_index_outlives_a_full_disk_and_a_kill(tmp_path, monkeypatch):
    def read():
        return len(stereoview.photos(folder, faces=False))

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    snap((folder := tmp_path / "pictures") / "first.png")
    assert read() == 1
    for number, pixels in enumerate(PICTURES):
        snap(folder / f"{number}.png", pixels)
    size = Index(folder).path.stat().st_size
    assert "Make room" in str(limited(read, size))
    assert limited(read, size, dies=True) == signal.SIGXFSZ
    assert list(Index(folder).records()) == ["first.png"] and read() == 10


def test_a_netcdf_file_that_did_not_fit_holds_no_room_and_fails_only_once(made, tmp_path):
    def write():
        sys.unraisablehook = (later := []).append
        with pytest.raises(SettingError):
            write_netcdf(made["field"], tmp_path / "a.nc")
        gc.collect()
        handles = [link for link in Path("/proc/self/fd").iterdir() if link.exists()]
        held = [link.stat().st_size for link in handles if tmp_path in link.readlink().parents]
        return len(later), sum(held)

    gc.freeze()  # or the collection would copy all the parent's memory
    assert limited(write, 50_000) == (0, 0)
    gc.unfreeze()


def test_what_a_killed_process_left_goes_after_a_day(tmp_path):
    def write():
        save_picture(PICTURES[0], tmp_path / "a.png")

    limited(write, 100, dies=True)
    write()
    left = [*tmp_path.rglob("*")]
    assert len(left) == 3  # for all that is known, it is still at work
    for path in left:
        os.utime(path, (time.time() - 90_000,) * 2)
    write()
    assert [*tmp_path.iterdir()] == [tmp_path / "a.png"]


def test_a_private_file_stays_private_and_a_long_name_fits(tmp_path):
    (path := tmp_path / ("é" * 125 + ".png")).touch(0o600)
    save_picture(PICTURES[0], path)
    assert path.stat().st_size and path.stat().st_mode & 0o777 == 0o600


def test_a_name_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    (tmp_path / "a.png").mkdir()
    for name in ("a.png", "a" * 300 + ".png"):
        with pytest.raises(SettingError, match="Cannot write"):
            check_output(tmp_path / name, [".png"])


def test_a_fault_of_the_program_is_not_blamed_on_the_disk(tmp_path):
    with pytest.raises(RuntimeError, match="ours"), written_together(tmp_path / "new") as scratch:
        (scratch / "a").touch()
        raise RuntimeError("ours")
    assert not [*tmp_path.iterdir()]


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with stereoview.Viewer(NOISE, None, data=Data(("a.nc",)), tour="talk.toml") as viewer:
        yield viewer._talk


def test_a_caption_and_an_undo_wait_for_room(session):
    def talk():
        session.typing = "Red tide"
        session.type("\n", 0)
        told = session.message(0)
        make_room()
        session.type("\n", 1)
        return told

    def undo():
        session.perform(ACTION["undo"], 1, 0)
        make_room()
        session.perform(ACTION["undo"], 1, 1)
        return len(session.stops)

    session.perform(next(a for a in ACTIONS if a.effect == "store stop"), 1, 0)
    stored = Path("talk.toml").read_bytes()
    assert "Make room" in limited(talk, 0)
    assert load_tour(Path("talk.toml")).stops[0].view["caption"] == "Red tide"
    Path("talk.toml").write_bytes(stored)
    assert limited(undo, 0) == 0


def test_the_last_view_is_kept_once_there_is_room_again(session):
    def talk():
        (bookmark := resume.Bookmark(session)).finish()
        make_room()
        session.set(zoom=3)
        bookmark.finish()

    assert limited(talk, 0) is None
    assert resume.load_resume().settings["zoom"] == 3


def test_a_screenshot_that_does_not_fit_says_so(session):
    assert "Make room" in limited(lambda: save_files(screenshot_of(PICTURES[0])), 0)[0]


def test_calibration_keeps_its_step_until_there_is_room(tmp_path):
    def calibrate():
        guide = Calibration(Room(screen_width=7), tmp_path / "hall.toml")
        guide.perform("yes", 1)
        stuck = guide.step, "Make room" in guide.trouble
        make_room()
        guide.perform("yes", 1)
        return stuck, (guide.step, guide.trouble)

    assert limited(calibrate, 0) == ((0, True), (1, ""))
    assert load_room(tmp_path / "hall.toml").screen_width == 7


def test_a_kernel_runs_though_it_cannot_be_kept(tmp_path, monkeypatch):
    source = "from stereoview.kernels import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
    (tmp_path / "doubling.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    assert limited(lambda: __import__("doubling").twice(21), 0) == 42
