import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from snapshots import packet, snap

import stereoview
from stereoview import SettingError
from stereoview.analysis.photos import keeping
from stereoview.data.photos import record
from stereoview.data.photos.scan import scan


@pytest.fixture
def decoded(folder, monkeypatch):
    """The names of the files that have been decoded, of six."""
    for number in range(6):
        snap(folder / f"{number}.png", (40 * number, 0, 0))
    names, decode = [], record.decode
    monkeypatch.setattr(record, "decode", lambda p, side: names.append(p.name) or decode(p, side))
    return names


def test_only_what_changed_is_read_again_and_originals_are_untouched(folder, decoded):
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}
    scan(folder), scan(folder)
    assert before == {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.iterdir()}
    assert len(decoded) == 6
    decoded.clear()
    snap(folder / "1.png", (0, 255, 0))
    if sys.platform != "win32":  # where Python cannot tell that the time was put back
        os.utime(folder / "1.png", ns=(0, before[folder / "1.png"][1]))
    (folder / "2.xmp").write_bytes(packet(tags=["new"]))
    (folder / "3.png").unlink()
    snap(folder / "10.png")
    found = scan(folder)
    assert sorted(decoded) == ["1.png", "10.png", "2.png"]
    assert found.names == [f"{number}.png" for number in (0, 1, 2, 4, 5, 10)]
    assert (found.thumbnail(1)[0, 0].argmax(), found.table.tags[2]) == (1, ["new"])
    with closing(sqlite3.connect(found.index.path)) as index:
        assert index.execute("SELECT count(*) FROM thumbnails").fetchone() == (6,)


def test_faces_are_not_sought_again_after_a_move_but_are_by_a_new_version(folder, decoded):
    sought = []

    def find(image, marked):
        sought.append(image[0, 0, 0])
        return record.Faces(np.array([[0, 0, 1, 1]]), image[None], image[None, 0, 0])

    scan(folder)
    scan(folder, finder := record.Finder("test", "v1", lambda: 99, find))
    (folder / "0.png").rename(folder / "7.png")
    assert scan(folder, finder).features([5, 0])[:, 0].tolist() == [0, 40]
    assert len(sought) == 6
    scan(folder, record.Finder("test", "v2", lambda: 99, find))
    assert len(sought) == 12


@pytest.mark.parametrize("harm", ["garbage", "cut", "version", "deleted"])
def test_a_spoilt_index_is_made_anew(folder, decoded, cache, harm):
    first = scan(folder)
    if harm == "version":
        with closing(sqlite3.connect(first.index.path)) as index:
            index.execute("PRAGMA user_version = 99")
    elif harm == "deleted":
        shutil.rmtree(cache)
        assert first.thumbnail(5)[0, 0].tolist() == [200, 0, 0]
    else:
        kept = first.index.path.read_bytes()
        first.index.path.write_bytes(kept[:5000] if harm == "cut" else kept[::-1])
    assert scan(folder).table.equals(first.table)
    assert len(decoded) == 12


def test_runs_at_once_share_the_work(folder, decoded):
    with ThreadPoolExecutor(3) as pool:
        assert [*map(len, pool.map(scan, [folder] * 3))] == [6, 6, 6]
    assert len(decoded) == 6


def test_a_kill_while_writing_loses_only_that_batch(folder, decoded):
    dying = f"""
import os, pathlib
from stereoview.data.photos import index, scan
scan._SAVE_SECONDS, encode, left = -1, index.msgspec.msgpack.encode, iter(range(4))
index.msgspec.msgpack.encode = lambda r: os._exit(9) if next(left, None) is None else encode(r)
scan.scan(pathlib.Path({str(folder)!r}))
"""
    assert subprocess.run([sys.executable, "-c", dying]).returncode == 9
    assert len(scan(folder)) == 6
    assert sorted(decoded) == ["4.png", "5.png"]


def test_a_cache_that_cannot_be_written_is_named(folder, decoded, cache):
    cache.touch()
    with pytest.raises(SettingError, match="XDG_CACHE_HOME"):
        scan(folder)


def test_the_usual_tree_is_made_again_only_when_a_picture_changes(folder, cache, monkeypatch):
    def events(album=None):
        return (album or stereoview.load_photos(folder, faces=False)).grouped().events().tolist()

    made, make = [], keeping.linkage_of_photos
    monkeypatch.setattr(keeping, "linkage_of_photos", lambda of: made.append(of) or make(of))
    for name, year in {"a": 2020, "b": 2020, "c": 2021}.items():
        snap(folder / f"{name}.jpg", time=f"{year}:05:01 10:00:00")
    assert (events(), events(), len(made)) == ([0, 0, 1], [0, 0, 1], 1)
    snap(folder / "b.jpg", time="2021:05:01 10:00:00")
    assert events() == [0, 1, 1]
    album = stereoview.load_photos(folder, faces=False)
    shutil.rmtree(cache)
    assert events(album) == [0, 1, 1]
