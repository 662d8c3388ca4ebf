import pickle

import numpy as np
import pytest
import rasterio
import xarray as xr
from PIL import Image
from rasterio.transform import Affine
from shapes import placed

import stereoview
from stereoview.data.field import as_field
from stereoview.data.writing import write_netcdf

VALUES = np.random.default_rng(0).random((3, 8, 10), np.float32)
GREYS = (VALUES * 255).astype(np.uint8)
NORTH_UP = Affine(0.05, 0, -86.025, 0, -0.05, 25.375)  # the cells of `placed`


def tiff(path, bands, transform=NORTH_UP, crs="EPSG:4326", tags=None, **more):
    names = more.pop("descriptions", None)
    count, height, width = bands.shape
    shape = {"count": count, "height": height, "width": width, "dtype": bands.dtype}
    with rasterio.open(path, "w", "GTiff", crs=crs, transform=transform, **shape, **more) as file:
        file.write(bands[:, ::-1])
        file.update_tags(**tags or {})
        file.descriptions = names or [None] * count
    return path


def assert_placed(field, values):
    np.testing.assert_allclose(field, values, 1e-6)
    np.testing.assert_allclose(field.lon, placed(VALUES).lon)
    np.testing.assert_allclose(field.lat, placed(VALUES).lat)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("group", [None, "ocean"])
def test_zarr(tmp_path, version, group):
    data = placed(np.where(VALUES < 0.2, np.nan, VALUES.round(3)))
    packing = {"chlor_a": {"dtype": "int16", "scale_factor": 1e-3, "_FillValue": -9}}
    data[:, ::-1].to_zarr(
        tmp_path / "store", zarr_format=version, group=group, encoding=packing, consolidated=False
    )
    field = stereoview.load(tmp_path / "store")
    assert_placed(field, data)
    np.testing.assert_array_equal(field.time, data.time)


def test_a_stack_of_geotiffs_is_dated_by_its_names(tmp_path):
    for month, frame in zip((10, 8, 9), VALUES, strict=True):
        tiff(
            tmp_path / f"chl_2005.{month:02}.TIF", np.where(frame < 0.2, -1, frame)[None], nodata=-1
        )
    (tmp_path / "README.txt").write_text("Notes")
    Image.fromarray(GREYS[0]).save(tmp_path / "preview.png")
    field = stereoview.load(tmp_path)
    assert_placed(field, np.where(VALUES < 0.2, np.nan, VALUES)[[1, 2, 0]])
    assert field.time.dt.month.values.tolist() == [8, 9, 10]


def test_a_geotiffs_tags_give_its_packing_units_and_time(tmp_path):
    items = {"Observation time": 201705091045, "Gain": 0.5, "Offset": -32, "Nodata": 255}
    nested = "".join(f'<Item name="{name}">{value}</Item>' for name, value in items.items())
    nested += '<Item name="Quantity" unit="dBZ">Reflectivity</Item>'
    greys = np.where(GREYS > 200, 255, GREYS)[:1].astype(np.uint8)
    field = stereoview.load(tiff(tmp_path / "a.tif", greys, tags={"GDAL_METADATA": nested}))
    assert_placed(field, np.where(greys == 255, np.nan, greys / 2 - 32))
    assert (field.units, field.time.values[0]) == ("dBZ", np.datetime64("2017-05-09T10:45"))


def test_bands_are_frames_if_they_are_dated_and_otherwise_variables(tmp_path):
    dated = tiff(
        tmp_path / "a.tif", VALUES, descriptions=["2020-01-01", "2020-01-02", "2020-01-03"]
    )
    assert_placed(stereoview.load(dated), VALUES)
    named = tiff(tmp_path / "b.tif", VALUES, descriptions=["sst", "chl", "wind speed"])
    assert_placed(stereoview.load(named, "CHL"), VALUES[[1]])
    assert stereoview.load(named).other_variables == "chl wind_speed"


def test_a_projected_geotiff_lands_where_its_projection_says(tmp_path):
    spot = np.pad(np.float32([[[9]]]), ((0, 0), (20, 10), (10, 30)))
    metres = Affine(1000, 0, 500_000 - 10_500, 0, -1000, 10_500)  # on zone 17's meridian, at 0°N
    field = stereoview.load(tiff(tmp_path / "a.tif", spot, metres, "EPSG:32617"))
    peak = field.where(field == 9, drop=True)
    assert (peak.lon.mean(), peak.lat.mean()) == pytest.approx((-81, 0), abs=0.005)


@pytest.mark.parametrize(
    "corner", ["xllcorner -86.025\nyllcorner 24.975", "XLLCENTER -86\nYLLCENTER 25"]
)
@pytest.mark.parametrize("suffix", [".asc", ".txt"])
def test_esri_ascii(tmp_path, corner, suffix):
    rows = [[f"{value:.7f}" for value in row] for row in VALUES[0, ::-1]]
    rows[0][:2] = "-3.4e+38", "-339999999999999996128486808808066248288.0"
    header = f"ncols 10\nnrows 8\n{corner}\ncellsize 0.05\nNODATA_value -3.4e+38\n"
    (tmp_path / f"a{suffix}").write_text(header + "\r\n".join(map(" ".join, rows)))
    expected = VALUES[:1].round(7)
    expected[0, -1, :2] = np.nan
    assert_placed(stereoview.load(tmp_path / f"a{suffix}"), expected)


@pytest.mark.parametrize("mode", ["L", "RGB", "P", "I;16"])
def test_pictures_are_counted_as_people_count_and_have_north_at_the_top(tmp_path, mode):
    for number, frame in zip((9, 10, 11), GREYS, strict=True):
        Image.fromarray(frame[::-1]).convert(mode).save(tmp_path / f"frame{number}.png")
    np.testing.assert_array_equal(stereoview.load(tmp_path / "*.png"), GREYS)
    assert_placed(stereoview.load(tmp_path, extent="-86.025,24.975,-85.525,25.375"), GREYS)


def test_a_clear_pixel_is_missing_and_a_world_file_places_the_picture(tmp_path):
    clear = GREYS[0] > 128
    Image.fromarray(np.dstack([GREYS[0], np.uint8(255) * ~clear])[::-1]).save(tmp_path / "a.png")
    (tmp_path / "a.pgw").write_text("0.05\n0\n0\n-0.05\n-86\n25.35\n")
    assert_placed(stereoview.load(tmp_path / "a.png"), np.where(clear, np.nan, GREYS[:1]))


def test_a_photograph_is_turned_as_its_camera_says(tmp_path):
    ramp, exif = np.tile(np.arange(0, 240, 10, np.uint8), (16, 1)), Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    Image.fromarray(np.rot90(ramp)).save(tmp_path / "a.jpg", exif=exif, quality=100)
    np.testing.assert_allclose(stereoview.load(tmp_path / "a.jpg")[0], ramp, atol=2)


def test_npy_files_hold_a_stack_or_a_frame_each(tmp_path):
    np.save(tmp_path / "all.npy", np.asfortranarray(VALUES.astype(">f8")))
    for index, frame in enumerate(VALUES):
        np.save(tmp_path / f"step{index}.npy", frame)
    np.testing.assert_array_equal(stereoview.load(tmp_path / "all.npy"), VALUES)
    np.testing.assert_array_equal(stereoview.load(tmp_path / "step*.npy"), VALUES)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_that_is_read_is_run(tmp_path):
    trap = Trap(tmp_path / "sprung")
    np.save(tmp_path / "objects.npy", np.array([[trap]]))
    (tmp_path / "pickle.npy").write_bytes(pickle.dumps(trap))
    for name in ("objects.npy", "pickle.npy"):
        with pytest.raises(stereoview.DataError, match=name):
            stereoview.load(tmp_path / name)
    assert not trap.path.exists()


def test_a_geotiff_in_name_only_is_not_followed_to_other_files(tmp_path):
    tiff(tmp_path / "other.tiff", VALUES[:1])
    source = f"<SimpleSource><SourceFilename>{tmp_path}/other.tiff</SourceFilename></SimpleSource>"
    band = f'<VRTRasterBand dataType="Float32" band="1">{source}</VRTRasterBand>'
    (tmp_path / "a.tif").write_text(
        f'<VRTDataset rasterXSize="10" rasterYSize="8">{band}</VRTDataset>'
    )
    with pytest.raises(stereoview.DataError, match="damaged"):
        stereoview.load(tmp_path / "a.tif")


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".npy"])
def test_a_file_cut_short_is_named(tmp_path, suffix):
    path, noise = (
        tmp_path / f"a{suffix}",
        np.random.default_rng(0).integers(256, size=(99, 99), dtype="u1"),
    )
    np.save(path, noise) if suffix == ".npy" else Image.fromarray(noise).save(path)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(stereoview.DataError, match=f"a{suffix}"):
        stereoview.load(path)


def test_a_picture_past_the_limit_is_refused_from_its_header(tmp_path):
    Image.new("1", (20_000, 20_000)).save(tmp_path / "a.png", compress_level=1)
    with pytest.raises(stereoview.DataError, match="past the limit"):
        stereoview.load(tmp_path / "a.png")


def test_the_ascii_stack_is_the_netcdf_that_it_was_made_from(shared):
    stack = stereoview.load(shared / "awkward/esri_ascii_stack")
    whole = stereoview.load(next(shared.glob("grids/gulf_modis*")), start="2005-08", end="2005-10")
    xr.testing.assert_allclose(stack.drop_vars("time"), whole.drop_vars("time"), 1e-5)


def test_netcdf_is_written_and_read_in_a_folder_with_an_accent(tmp_path):
    (folder := tmp_path / "José").mkdir()
    write_netcdf(as_field(placed(VALUES)), folder / "a.nc")
    np.testing.assert_array_equal(stereoview.load(folder / "a.nc"), VALUES)
