import nibabel
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image

from stereoview import DataError, SettingError, load_groups
from stereoview.data.field import make_field
from stereoview.data.writing import write_netcdf

VOLUMES = np.arange(6.0)[:, None, None, None] + np.arange(24).reshape(2, 3, 4) / 100
NAMES = [f"sub-{number}_T1w" for number in (1, 2, 3, 4, 5, 10)]
KINDS = ["ill", "well", "ill", "well", "well", "ill"]
ILL = [kind == "ill" for kind in KINDS]


@pytest.fixture
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").mkdir()
    for name, volume in zip(NAMES, VOLUMES, strict=True):
        nibabel.save(nibabel.Nifti1Image(volume.T, np.eye(4)), f"scans/{name}.nii.gz")

    def labelled(text, paths="scans", **options):
        (tmp_path / "scans/labels.csv").write_text(text)
        return load_groups(paths, labels="scans/labels.csv", **options)

    return labelled


def rows(form, keys=NAMES, labels=KINDS):
    return "".join(form.format(*row) + "\n" for row in zip(keys, labels, strict=True))


def values_of(groups):
    return np.reshape([*groups.cases.each()], (-1, *groups.cases.shape))


@pytest.mark.parametrize(
    "text",
    [
        "file,group\n" + rows("{}.nii.gz,{}", NAMES[::-1], KINDS[::-1]),
        "A study, of six\n\nage;Diagnosis;Scan\n" + rows("40;{1};scans\\{0}.nii.gz"),
        "participant_id\tgroup\n" + rows("{}\t{}", [name[:-4] for name in NAMES]),
        "subject,arm\n" + rows("{:03},{}", (1, 2, 3, 4, 5, 10)),
        "code,arm\n" + rows("{},{}", labels=["ill", "well", "ILL", "Well", "well", "ill"]),
        rows("{}.nii.gz,{}"),
        rows("{1}"),
        "group\n" + rows("{1}"),
    ],
)
def test_labels_find_their_files(scans, text):
    groups = scans(text)
    assert groups.names == ("ill", "well")
    assert groups.in_a.tolist() == ILL
    assert np.array_equal(values_of(groups), VOLUMES)
    assert np.array_equal(values_of(groups), VOLUMES)  # now from memory


def test_scores_are_split_at_their_median_or_where_asked(scans):
    scores = ["0,10", "-0,25", "0,75", "0,50", "NA", "1,25"]
    assert scans("\n".join(scores)).in_a.tolist() == [False, False, True, False, True]
    assert scans("\n".join(scores), split=0.2).in_a.tolist() == [False, False, True, True, True]
    assert scans(rows("{1:d}", labels=ILL)).in_a.tolist() == ILL


def test_files_and_labels_without_a_partner_are_named(scans, caplog):
    groups = scans(
        "file,group\nsub-77,ill\n" + rows("{},{}", NAMES[:5], KINDS[:5]), groups="well,ill"
    )
    assert groups.names == ("well", "ill")
    assert groups.sizes == (3, 2)
    assert "match no file: sub-77" in caplog.text
    assert "left out: sub-10_T1w.nii.gz" in caplog.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("file,group\n" + rows("x{},{}"), "No label in .* matches a file: it has xsub-1_T1w"),
        ("code,group\n" + rows("x{},{}"), "No label in .* matches a file"),
        ("1\n0\n1\n0\n", "4 labels for 6 files"),
        ("file,group\n" + rows("{},{}") + "sub-1,well\n", "labels sub-1_T1w.nii.gz both"),
        ("file,group\n" + rows("{},{}", labels="aabbcc"), "are: a, b, c. Choose two"),
        ("file,group\n" + rows("{},{}", labels="112233"), "are: 3, 2, 1. Choose two"),
        ("file,group\n" + rows("{},{}", labels="aaaaaa"), "Two different ones"),
        ("file,group\n" + rows("{},{}", labels="aaaaab"), "'b' has only one case"),
        ("file,score\n" + rows("{},{}", labels="12345x"), "'x' among its numbers"),
        ("file,sex,arm\n" + rows("{},f,{}"), "--label-column: sex, arm"),
        ("file,age,group\n" + rows("{},{},", labels="123456"), "are: none"),
        ("file,group\n", "no labels"),
        ("", "is empty"),
    ],
)
def test_bad_labels_are_refused_by_name(scans, text, words):
    with pytest.raises(DataError, match=words):
        scans(text)


@pytest.mark.parametrize(
    ("image", "words"),
    [
        (nibabel.Nifti1Image(np.ones((4, 3, 5)), np.eye(4)), "sub-3_T1w.nii.gz is 5 x 3 x 4"),
        (nibabel.Nifti1Image(np.ones((4, 3, 2)), np.diag([-1, 1, 1, 1])), "lie in other places"),
        (nibabel.Nifti1Image(np.ones((4, 3, 2, 2)), np.eye(4)), "holds 2 volumes"),
        (None, "sub-3_T1w.nii.gz is truncated or damaged"),
    ],
)
def test_an_odd_file_is_refused_by_name(scans, tmp_path, image, words):
    path = tmp_path / "scans/sub-3_T1w.nii.gz"
    nibabel.save(image, path) if image else path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(DataError, match=words):
        values_of(scans(rows("{1}")))


def test_other_formats_hold_a_case_each_or_a_stack(scans):
    for name, volume in zip(NAMES, VOLUMES, strict=True):
        xr.DataArray(volume, {"depth": [0, 10]}, ("depth", "y", "x")).to_netcdf(f"{name}.nc")
        np.save(f"{name}.npy", volume)
        Image.fromarray(volume[0].astype(np.uint8)).save(f"{name}.png")
    nibabel.save(nibabel.Nifti1Image(VOLUMES.T, np.eye(4)), "all.nii")
    xr.DataArray(VOLUMES, dims=("case", "z", "y", "x")).to_netcdf("all.nc")
    np.save("all.npy", VOLUMES)
    for paths in ("sub*.nc", "sub*.npy", "all.nii", "all.nc", "all.npy"):
        groups = scans("file,group\n" + rows("{},{}"), paths)
        assert values_of(groups) == pytest.approx(VOLUMES, abs=1e-6)
        assert groups.in_a.tolist() == ILL
    assert np.array_equal(values_of(scans(rows("{1}"), "*.png")), VOLUMES[:, 0].astype(int))


def test_two_lists_of_files_are_two_groups(scans):
    groups = load_groups("scans/sub-[45]*", against="scans/sub-[123]_*")
    assert groups.sizes == (2, 3)
    assert np.array_equal(values_of(groups), VOLUMES[[3, 4, 0, 1, 2]])
    with pytest.raises(DataError, match=r"sub-1_T1w\.nii\.gz is in both groups"):
        load_groups("scans", against="scans/sub-[12]_*")
    for options in ({}, {"against": "scans", "during": "2005"}):
        with pytest.raises(SettingError, match="Say what the two groups are"):
            load_groups("scans", **options)


MONTHS = pd.date_range("2003-01-15", periods=36, freq=pd.DateOffset(months=1))


@pytest.fixture
def field(scans, tmp_path):
    values = np.arange(36, dtype=np.float32)[:, None, None] * np.ones((2, 3), np.float32)
    whole = make_field(values, MONTHS.values.astype("M8[s]"), np.arange(3.0), np.arange(2.0))
    write_netcdf(whole, tmp_path / "field.nc")
    for year in range(3):
        write_netcdf(whole[12 * year : 12 * year + 12], tmp_path / f"y{year}.nc")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"split": "2004-07"}, np.arange(36) >= 18),
        ({"during": "2003,2005"}, MONTHS.year != 2004),
        ({"during": "2004-06..2004-10"}, (MONTHS.year == 2004) & MONTHS.month.isin(range(6, 11))),
        ({"during": "November..feb"}, MONTHS.month.isin([11, 12, 1, 2])),
    ],
)
def test_frames_are_split_by_date(field, options, expected):
    assert np.array_equal(load_groups("field.nc", **options).in_a, expected)


@pytest.mark.parametrize(
    "text",
    [
        "year,state\n2003,none\n2004,bloom\n2005,none\n",
        "start,end,state\n2003-01-01,2003-12-31,none\n2004-01,2004-12,bloom\n2005,2005,none\n",
        "date,state\n" + rows("{:%d/%m/%Y},{}", MONTHS, np.repeat(["none", "bloom", "none"], 12)),
    ],
)
def test_frames_are_labelled_by_date(field, scans, text):
    for paths in ("field.nc", "y?.nc"):
        groups = scans(text, paths)
        assert groups.names == ("bloom", "none")
        assert values_of(groups)[groups.in_a, 0, 0].tolist() == [*range(12, 24)]


def test_files_of_frames_stay_in_their_order_of_time(field, scans):
    groups = load_groups("y1.nc", against=["y0.nc", "y2.nc"])
    assert np.array_equal(groups.in_a, MONTHS.year == 2004)
    with pytest.raises(DataError, match="the data runs from 2003-01-15 to 2005-12-15"):
        load_groups("field.nc", split="2010")
    with pytest.raises(DataError, match=r"No date in .* matches a frame"):
        scans("year,state\n1990,a\n1991,b\n", "field.nc")
