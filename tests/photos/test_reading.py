import os
import struct
import sys
import zlib
from datetime import datetime

import numpy as np
import pandas as pd
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, PngImagePlugin
from PIL.TiffImagePlugin import IFDRational
from snapshots import bag, exif_of, packet, region, snap

import stereoview
from stereoview.data.photos.pixels import decode, histogram
from stereoview.data.photos.scan import scan
from stereoview.data.photos.xmp import read_packet

NOON, SYDNEY = datetime(2021, 6, 5, 12, 30, 15), (-33.8568, 151.2153)
UPRIGHT = np.zeros((64, 96, 3), np.uint8)
UPRIGHT[:32, :48] = 255, 0, 0
# How a camera stores that, by EXIF's code for where its first row and column belong.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.swapaxes(0, 1),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(UPRIGHT, -1),
}


def save(path, pixels, exif, xmp):
    image = Image.fromarray(pixels)
    if path.suffix == ".heic":
        pillow_heif.from_pillow(image).save(path, exif=exif, xmp=xmp)
    elif path.suffix == ".png":
        (text := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", xmp.decode())
        image.save(path, exif=exif, pnginfo=text)
    elif path.suffix == ".tif":
        (tags := Image.Exif()).load(exif)
        tags[700] = xmp
        image.save(path, exif=tags)
    else:
        image.save(path, exif=exif, xmp=xmp)


@pytest.mark.parametrize("suffix", [".JPG", ".png", ".tif", ".heic"])
def test_every_format_comes_upright_with_its_time_place_tags_and_regions(folder, suffix):
    for code, pixels in STORED.items():
        y, x = (np.argwhere(pixels[..., 0]).mean(axis=0) + 0.5) / pixels.shape[:2]
        xmp = packet(region("Ada", x, y, 0.5, 0.5), ["café"])
        save(folder / f"{code}{suffix}", pixels, exif_of(NOON, SYDNEY, Orientation=code), xmp)
    found = scan(folder)
    assert len(found) == 8
    for photo, row in found.table.iterrows():
        for pixels in (found.thumbnail(photo), found.picture(photo)):
            assert np.abs(pixels.astype(int) - UPRIGHT).mean() < 6
        assert (row.time, row.width, row.height, row.tags) == (NOON, 96, 64, ["café"])
        assert (row.lat, row.lon) == pytest.approx(SYDNEY)
        assert found.records[photo].regions == (("Ada", (0, 0, 0.5, 0.5)),)


@pytest.mark.parametrize(
    ("tags", "time", "offset"),
    [
        ({"time": NOON, "DateTime": "2022:01:01 01:00:00"}, NOON, None),
        ({"time": NOON, "OffsetTimeOriginal": "+05:45"}, NOON, 5.75),
        ({"time": NOON, "OffsetTimeOriginal": "   :  "}, NOON, None),
        ({"time": NOON, "SubsecTimeOriginal": "05"}, "2021-06-05 12:30:15.05", None),
        ({"time": "2021-06-05T12:30:15-04:00"}, NOON, -4),
        ({"time": "2021: 6: 5 12:30:15\0junk"}, NOON, None),
        ({"time": "2021:06:05 24:30:15"}, "2021-06-05 00:30:15", None),
        ({"time": "1955:06:05 12:30"}, "1955-06-05 12:30", None),
        ({"time": "0000:00:00 00:00:00", "DateTimeDigitized": "2021:06:05 12:30:15"}, NOON, None),
        ({"GPSDateStamp": "2021:06:05", "GPSTimeStamp": (12, 30, 15)}, NOON, 0),
        ({"DateTime": "2021:06:05 12:30:15"}, NOON, None),
        ({"time": "    :  :     :  :  "}, None, None),
        ({"time": "1970:01:01 00:00:00"}, None, None),
        ({"time": "2021:02:30 12:00:00"}, None, None),
        ({"time": "9999:12:31 23:59:59"}, None, None),
        ({}, None, None),
    ],
)
def test_times(folder, tags, time, offset):
    snap(folder / "a.jpg", **tags)
    row = scan(folder).table.iloc[0]
    assert str(row.time) == str(pd.Timestamp(time))
    assert np.isnan(row.utc_offset) if offset is None else row.utc_offset == offset


@pytest.mark.parametrize(
    ("tags", "lat"),
    [
        ({"GPSLatitude": (10, 30.6, IFDRational(0, 0))}, 10.51),
        ({"GPSLatitude": 10.51, "GPSLatitudeRef": "s"}, -10.51),
        ({"GPSLatitude": (0, 0, 0)}, 0),
        ({"GPSLatitude": (0, 0, 0), "GPSLongitude": (0, 0, 0)}, np.nan),
        ({"GPSLatitude": (IFDRational(0, 0),) * 3}, np.nan),
        ({"GPSLatitude": (91, 0, 0)}, np.nan),
        ({"GPSLatitude": (10, 2000, 0)}, np.nan),
        ({"GPSLatitude": (10, 0, 0), "GPSStatus": "V"}, np.nan),
        ({}, np.nan),
    ],
)
def test_places(folder, tags, lat):
    snap(folder / "a.jpg", **{"GPSLongitude": (70, 15, 0), "GPSLongitudeRef": "W"} | tags)
    row = scan(folder).table.iloc[0]
    assert (row.lat, row.lon) == pytest.approx((lat, -70.25 + 0 * lat), nan_ok=True)


def test_sidecars_and_other_programs_tags(folder):
    snap(folder / "a.jpg", xmp=packet(tags=["Sea"]), XPKeywords="sea;gull\0".encode("utf-16-le"))
    body = bag("lr:hierarchicalSubject", ["Places|Perth", "People|Family|Ada"]) + (
        "<exif:GPSLatitude>31,57.0S</exif:GPSLatitude><exif:GPSLongitude>115,51,36E"
        "</exif:GPSLongitude><exif:DateTimeOriginal>2021-06-05T12:30:15Z</exif:DateTimeOriginal>"
    )
    (folder / "a.XMP").write_bytes(packet(body))
    (folder / "a.jpg.xmp").write_bytes(packet(names=["Bo"]).decode().encode("utf-16"))
    row = stereoview.photos(folder, faces=False).iloc[0]
    assert (row.tags, row.names, row.time) == (["Perth", "Sea", "gull"], ["Bo", "Ada"], NOON)
    assert (row.lat, row.lon) == pytest.approx((-31.95, 115.86))


def test_windows_regions_go_by_their_corner_and_a_pet_is_no_face():
    windows = (
        '<MPRI:Regions><rdf:Bag><rdf:li MPReg:Rectangle="0.5, 0.25, 0.25, 0.5" '
        'MPReg:PersonDisplayName="Ada"/></rdf:Bag></MPRI:Regions>'
    )
    found = read_packet(packet(windows + region("Rex", 0.2, 0.2, 0.1, 0.1, "Pet")))
    assert (found.names, found.regions) == (["Ada"], [("Ada", (0.5, 0.25, 0.75, 0.75))])


def test_broken_metadata_costs_only_itself(folder, caplog):
    snap(folder / "a.jpg", time=NOON, xmp=b"<open>")
    (folder / "a.xmp").write_text('<!DOCTYPE a [<!ENTITY e "x">]><a><subject>&e;</subject></a>')
    Image.new("RGB", (9, 9)).save(folder / "b.jpg", exif=b"Exif\0\0II*\0\xff\xff\xff\x7f")
    table = scan(folder).table
    assert (table.time[0], table.tags.tolist()) == (NOON, [[], []])
    assert "a.jpg: its XMP is left out" in caplog.text


def test_bad_files_are_skipped_and_named_each_time(folder, caplog):
    noise = np.random.default_rng(0).integers(0, 255, (99, 99, 3))
    whole = snap(folder / "good.jpg", noise).read_bytes()
    (folder / "cut.jpg").write_bytes(whole[:-2000])
    (folder / "empty.png").touch()
    (folder / "page.tif").write_text("<html>")
    (folder / "film.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(50))
    png = snap(folder / "vast.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + png[24:29]
    (folder / "vast.png").write_bytes(png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:])
    (folder / "._good.jpg").write_text("macOS leaves these")
    for _ in range(2):
        caplog.clear()
        found = scan(folder)
        assert found.names == ["good.jpg"]
        assert set(found.skipped) == {"cut.jpg", "empty.png", "page.tif", "film.heic", "vast.png"}
        assert all(name in caplog.text for name in found.skipped)
    assert "past the limit" in found.skipped["vast.png"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, links and names of any bytes")
def test_odd_entries_in_a_folder(folder):
    snap(folder / "trip.jpg" / os.fsdecode(b"caf\xe9.jpg"))
    os.mkfifo(folder / "pipe.jpg")
    (folder / "loop").symlink_to(folder)
    (folder / "lost.jpg").symlink_to("nowhere")
    for found in (scan(folder), scan(folder)):
        assert found.table.file.tolist() == ["trip.jpg/caf\\xe9.jpg"]
        assert set(found.skipped) == {"pipe.jpg", "lost.jpg"}


def test_pictures_of_other_kinds_are_counted(folder, caplog):
    snap(folder / "a.jpg")
    for name in ("a.CR2", "b.cr2", "c.webp", "notes.txt", "README"):
        (folder / name).touch()
    assert set(scan(folder).skipped) == {"*.cr2", "*.webp"}
    assert "Skipped *.cr2: 2 " in caplog.text


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_a_colour_profile_is_obeyed_unless_it_is_broken(folder, name):
    usual = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = b"rXYZ".join(part.replace(b"rXYZ", b"bXYZ") for part in usual.split(b"bXYZ"))
    for profile, seen in ((swapped, (0, 0, 250)), (usual[:99], (250, 0, 0))):
        Image.new("RGB", (8, 8), (250, 0, 0)).save(folder / name, icc_profile=profile)
        assert decode(folder / name).image.getpixel((0, 0)) == pytest.approx(seen, abs=4)


def test_heic_waits_for_its_extra(folder, monkeypatch):
    snap(folder / "a.jpg")
    save(folder / "b.heic", UPRIGHT, exif_of(), packet())
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "pillow_heif", None)
        assert "[formats]" in scan(folder).skipped["b.heic"]
    assert len(scan(folder)) == 2


@pytest.mark.parametrize(
    ("name", "image", "ends"),
    [
        ("deep.png", Image.fromarray(np.uint16([[0] * 99 + [32896] * 99])), (0, 128)),
        ("counts.tif", Image.fromarray(np.uint16([[200] * 99 + [3000] * 99])), (0, 255)),
        ("heat.tif", Image.fromarray(np.float32([[np.nan] + [-2] * 99 + [0.3] * 99])), (0, 255)),
        ("clear.png", Image.fromarray(np.uint8([[[9, 0], [9, 255]]])), (255, 9)),
        ("print.jpg", Image.new("CMYK", (8, 8), (0, 0, 0, 255)), (0, 0)),
        ("fax.tif", Image.new("1", (8, 8), 1), (255, 255)),
    ],
)
def test_other_kinds_of_pixel(folder, name, image, ends):
    image.save(folder / name)
    assert tuple(np.asarray(decode(folder / name).image)[0, [0, -1], 1]) == ends


@pytest.mark.parametrize(
    ("kind", "count", "layout"),
    [("u2", 3, "rgb"), ("f4", 3, "rgb"), ("i2", 4, "minisblack"), ("u2", 13, "minisblack")],
)
def test_a_satellites_bands_are_stretched_upright_and_dated(folder, kind, count, layout):
    bands = np.zeros((96, 64, count), kind)
    bands[..., :3] = 200 + 9.0 * STORED[6]
    tags = {"datetime": NOON, "extratags": [(274, "H", 1, 6)], "planarconfig": "contig"}
    tifffile.imwrite(folder / "scene.tif", bands, photometric=layout, **tags)
    found = scan(folder)
    np.testing.assert_array_equal(found.picture(0), UPRIGHT)
    assert found.picture(0, 48).shape == (32, 48, 3)
    assert (found.table.time[0], found.table.width[0]) == (NOON, 96)


def test_the_histogram_holds_each_colours_share():
    shares = histogram(Image.fromarray(UPRIGHT)).reshape(4, 4, 4)
    assert (shares[3, 0, 0], shares[0, 0, 0]) == pytest.approx((0.25, 0.75))


def test_a_real_cameras_pictures(shared):
    table = stereoview.photos(shared / "pictures/photos_gps", faces=False)
    assert table.time[0] == datetime(2008, 10, 22, 16, 28, 39)
    assert (table.lat[0], table.lon[0]) == pytest.approx((43.467448, 11.885127), abs=1e-6)
    assert table.event.tolist() == [0] * 9
