"""A file, a table or a Dataset, handed to a function that takes another of them."""

import gzip
from pathlib import Path

import pytest
from shapes import discs, placed
from surveys import survey

import stereoview

FIELD = placed(discs())


@pytest.mark.parametrize(
    ("name", "given", "cure"),
    [
        ("load", FIELD.to_dataset(), "not a Dataset. Data in memory needs no loading"),
        ("load", None, "names of files, not a NoneType"),
        ("load_samples", survey(10), "not a DataFrame. Data in memory needs no loading"),
        ("track", "rain.nc", "stereoview.load('rain.nc')"),
        ("track", Path("rain.nc"), "stereoview.load('rain.nc')"),
        ("track", FIELD.to_dataset(), "dataset['chlor_a']"),
    ],
)
def test_the_wrong_kind_of_data_is_told_what_to_do(name, given, cure):
    with pytest.raises(stereoview.DataError) as refusal:
        getattr(stereoview, name)(given)
    assert cure in str(refusal.value)


def test_a_grid_in_place_of_samples_is_pointed_to_forecast(tmp_path):
    FIELD.to_netcdf(tmp_path / "bloom.nc")
    with pytest.raises(stereoview.DataError, match="stereoview forecast"):
        stereoview.load_samples(tmp_path / "bloom.nc")


def test_a_file_of_bare_numbers_is_pointed_to_the_commands_for_series(tmp_path):
    (tmp_path / "beats.txt").write_text("0.81\n0.79\n0.84\n")
    with pytest.raises(stereoview.DataError, match="stereoview similar"):
        stereoview.load(tmp_path / "beats.txt")


@pytest.mark.parametrize("name", ["load", "load_series"])
def test_a_volume_is_pointed_to_regions_and_not_called_damaged(tmp_path, name):
    (tmp_path / "brain.nii.gz").write_bytes(gzip.compress(bytes(range(256))))
    with pytest.raises(stereoview.DataError, match="stereoview regions"):
        getattr(stereoview, name)(tmp_path)
