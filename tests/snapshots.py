"""Made-up photos, with EXIF and XMP as cameras and photo managers write them."""

from datetime import datetime
from xml.sax.saxutils import escape

import numpy as np
from PIL import ExifTags, Image

SPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "ext": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg": "http://www.metadataworkinggroup.com/schemas/regions/",
    "area": "http://ns.adobe.com/xmp/sType/Area#",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
}


def bag(name, items):
    listed = "".join(f"<rdf:li>{escape(item)}</rdf:li>" for item in items)
    return f"<{name}><rdf:Bag>{listed}</rdf:Bag></{name}>"


def region(name, x, y, w, h, kind="Face"):
    return (
        f'<mwg:RegionList><rdf:Bag><rdf:li><rdf:Description mwg:Name="{name}" mwg:Type="{kind}">'
        f'<mwg:Area area:x="{x}" area:y="{y}" area:w="{w}" area:h="{h}"/>'
        "</rdf:Description></rdf:li></rdf:Bag></mwg:RegionList>"
    )


def packet(body="", tags=(), names=()):
    spaces = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in SPACES.items())
    body += bag("dc:subject", tags) + bag("ext:PersonInImage", names)
    return (
        f'<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {spaces}>'
        f'<rdf:Description>{body}</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def exif_of(time=None, place=None, **tags):
    """Other tags go by Pillow's names."""
    if time:
        tags["DateTimeOriginal"] = f"{time:%Y:%m:%d %X}" if isinstance(time, datetime) else time
    for name, sides, degrees in zip(("Latitude", "Longitude"), ("NS", "EW"), place or ()):  # noqa: B905
        minutes, seconds = divmod(round(abs(degrees) * 3600, 3), 60)
        tags[f"GPS{name}"] = *divmod(minutes, 60), round(seconds, 3)
        tags[f"GPS{name}Ref"] = sides[int(degrees < 0)]
    exif, inner = Image.Exif(), {ExifTags.IFD.Exif: {}, ExifTags.IFD.GPSInfo: {}}
    for name, value in tags.items():
        if name.startswith("GPS"):
            inner[ExifTags.IFD.GPSInfo][ExifTags.GPS[name]] = value
        else:
            is_main = name in ("Orientation", "DateTime", "XPKeywords")
            (exif if is_main else inner[ExifTags.IFD.Exif])[ExifTags.Base[name]] = value
    exif.update({key: directory for key, directory in inner.items() if directory})
    return exif.tobytes()


def snap(path, pixels=(90, 120, 150), time=None, place=None, xmp=b"", **tags):
    """Save an array, or a picture of one colour."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.full((24, 32, 3), pixels) if isinstance(pixels, tuple) else pixels
    extra = {"xmp": xmp} if xmp else {}
    Image.fromarray(pixels.astype(np.uint8)).save(path, exif=exif_of(time, place, **tags), **extra)
    return path
