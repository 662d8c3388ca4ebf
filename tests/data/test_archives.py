"""Large archives, with the limit on memory lowered so that a small folder counts as one."""

import json
from concurrent.futures import ThreadPoolExecutor, wait

import distributed
import numpy as np
import pytest
import xarray as xr
from shapes import lit, placed, words
from xarray.backends.netCDF4_ import NETCDF4_PYTHON_LOCK

import stereoview
from stereoview.cli import app
from stereoview.data import formats
from stereoview.data.coarsening import coarsening_for
from stereoview.data.lazy import is_lazy
from stereoview.data.load import read
from stereoview.scene.tour import Data

VALUES = np.random.default_rng(0).random((40, 60, 90), np.float32)
VALUES[27, 31, 44] = 9


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for day in placed(VALUES)[:, ::-1]:
        day.expand_dims("time").to_netcdf(
            folder / f"chl_{day.time.dt.strftime('%Y%m%d').item()}.nc"
        )
    return folder


@pytest.fixture
def archive(files, monkeypatch):
    for module in ("stack", "archive", "field"):
        monkeypatch.setattr(f"stereoview.data.{module}.MOST_CELLS_IN_MEMORY", 20_000)
    monkeypatch.setattr("stereoview.data.quantity._GLIMPSE_CELLS", 20_000)
    monkeypatch.setattr("stereoview.data.lazy._BLOCK_CELLS", 20_000)
    monkeypatch.setattr("stereoview.data.coarsening._MOST_CELLS", 10_000)
    monkeypatch.setattr("stereoview.data.coarsening._MOST_FRAMES", 20)
    return files


@pytest.fixture
def opened(monkeypatch):
    paths, describe = set(), formats.describe
    monkeypatch.setattr(formats, "describe", lambda p, s: paths.add(p) or describe(p, s))
    return paths


@pytest.fixture(scope="module")
def scheduler():
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    with distributed.LocalCluster(dashboard_address=None, **options) as cluster:
        yield cluster.scheduler_address


def test_an_archive_is_a_dask_array_of_the_same_values(archive):
    field = stereoview.load(archive)
    assert field.chunks[0][0] == 3
    np.testing.assert_array_equal(field, VALUES)
    np.testing.assert_array_equal(field.time, placed(VALUES).time)
    np.testing.assert_array_equal(field[::-7, 5, [9, 2]], VALUES[::-7, 5][:, [9, 2]])


def test_the_first_map_opens_only_a_few_files_and_has_every_cell(archive, opened, viewer):
    lazy = viewer(read(archive, {})[0], level=0.5, time=12).snapshot()
    assert len(opened) <= 7
    np.testing.assert_array_equal(
        lit(lazy), lit(viewer(placed(VALUES), level=0.5, time=12).snapshot())
    )


def test_the_automaton_on_a_thinner_grid_reads_only_its_past(archive, opened, viewer, monkeypatch):
    monkeypatch.setattr("stereoview.app.running._MOST_CELLS", 2000)
    monkeypatch.setattr("stereoview.app.running._THINNED_CELLS", 300)
    viewer(read(archive, {})[0], "automaton", level=0.5, time=4).snapshot()
    assert len(opened) <= 11


def test_a_few_cells_do_not_keep_their_whole_frame_in_memory(archive):
    corner = read(archive, {})[0][3, :2, :2].values
    assert (corner.base if corner.base is not None else corner).size == 4


def test_a_part_that_fits_is_read_whole_from_its_own_files(archive, opened):
    field = stereoview.load(archive, start="2020-01-05", end="2020-01-07")
    assert not is_lazy(field)
    assert len(opened) == 6
    np.testing.assert_array_equal(field, VALUES[4:7])


def test_a_users_own_lazy_array_stays_lazy(archive, viewer):
    with xr.open_mfdataset(str(archive / "*.nc")) as dataset:
        shown = viewer(dataset.chlor_a, time=27, size=(90, 60))
        assert shown.probe(44.5, 59.5 - 31).truth == 9
        assert is_lazy(dataset.chlor_a)


def test_an_archive_is_never_read_while_xarray_reads_or_writes(archive, tmp_path):
    field = stereoview.load(archive)
    with ThreadPoolExecutor(1) as pool:
        with NETCDF4_PYTHON_LOCK:
            reading = pool.submit(field[0].load)
            assert not wait([reading], 0.3).done
        np.testing.assert_array_equal(reading.result(), VALUES[0])
    with xr.open_mfdataset(str(archive / "*.nc")) as theirs:
        (field - theirs.chlor_a.data[:, ::-1]).to_netcdf(tmp_path / "gap.nc")
    assert not xr.load_dataarray(tmp_path / "gap.nc").any()


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (None, "damaged"),
        (placed(VALUES)[:1, ::-1], "name implies"),
        (placed(VALUES, west=0)[[9]], "grid"),
    ],
)
def test_a_file_that_is_not_what_its_name_says_is_named_when_read(archive, tmp_path, other, cause):
    for path in archive.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    odd = tmp_path / "chl_20200110.nc"
    odd.write_bytes(odd.read_bytes()[:500]) if other is None else other.to_netcdf(odd)
    field = stereoview.load(tmp_path)
    # dask leaves its other reads running, and the next test makes a file outside any lock.
    with ThreadPoolExecutor() as pool, pytest.raises(stereoview.DataError) as caught:
        field.load(scheduler=pool)
    assert caught.match(rf"chl_20200110\.nc.*{cause}")


@pytest.mark.parametrize(
    "turned",
    [
        lambda day: day,
        lambda day: day[:, :, ::-1].transpose(),
        lambda day: day.assign_coords(lon=day.lon % 360).roll(lon=30, roll_coords=True),
    ],
)
def test_a_file_stored_another_way_round_has_its_values_in_place(archive, tmp_path, turned):
    for path in archive.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    field = placed(VALUES)
    turned(field[[9]]).to_netcdf(tmp_path / "chl_20200110.nc")
    np.testing.assert_array_equal(stereoview.load(tmp_path)[8:11], VALUES[8:11])
    box = field.lon[20].item(), field.lat[5].item(), field.lon[79].item(), field.lat[44].item()
    part = stereoview.load(tmp_path, box=box)
    np.testing.assert_array_equal(part[9], VALUES[9, 5:45, 20:80])


def test_the_cube_keeps_a_lone_peak_in_its_place_and_says_that_it_is_coarse(archive, viewer):
    view = {"scene": "cube", "level": 1.5, "zoom": 1.2}
    coarse = viewer(stereoview.load(archive), **view)
    spots = [
        np.argwhere(lit(v.snapshot())).mean(0) for v in (coarse, viewer(placed(VALUES), **view))
    ]
    assert np.abs(spots[0] - spots[1]).max() < 6
    coarse.set(overlay=True, size=(1600, 900))
    assert "Cube coarsened: the peaks of 4 × 4 cells and 2 frames" in words(coarse)


def test_coarse_frames_never_span_a_break_in_the_record(archive):
    days = np.r_[0:21, 100:119]
    coarse = coarsening_for(days, (60, 90), True)
    peaks = coarse.peaks(VALUES.__getitem__, (60, 90))
    assert 21 in coarse.firsts
    assert peaks[0, 0, 0] == VALUES[:2, : coarse.side, : coarse.side].max()
    assert peaks.max() == 9


def test_a_large_frame_shows_its_peak_from_afar_and_its_cells_close_up(viewer):
    values = np.zeros((1, 1500, 2000), np.float32)
    values[0, 750, 1000], values[0, 750, 1002] = 5, 5
    shown = viewer(values, level=1, scale="linear")

    def spots():
        bright = shown.snapshot()[..., 1].max(axis=0) > 100
        return np.count_nonzero(np.diff(bright.astype(int)) == 1)

    assert spots() == 1
    shown.set(zoom=50)
    assert spots() == 2


def test_a_cluster_gives_the_same_reductions(archive, scheduler, viewer, capsys):
    here, there = (
        stereoview.load(archive, average="month", scheduler=s) for s in (None, scheduler)
    )
    assert is_lazy(here)
    assert not is_lazy(there)
    np.testing.assert_array_equal(here, there)
    cubes = [
        viewer(stereoview.load(archive), scene="cube", level=0.99, scheduler=s)
        for s in (None, scheduler)
    ]
    np.testing.assert_array_equal(*(cube.snapshot() for cube in cubes))
    app(["info", str(archive), "--json", "--scheduler", scheduler], result_action="return_value")
    found = json.loads(capsys.readouterr().out)
    assert (found["max"], found["frames_read"]) == (9, 40)


def test_a_tour_neither_stores_nor_brings_a_clusters_address(tmp_path):
    data = Data(("a.nc",), reading={"scheduler": "tcp://127.0.0.1:1", "var": "v"})
    assert data.relative_to(tmp_path).reading == data.found_from(tmp_path).reading == {"var": "v"}
