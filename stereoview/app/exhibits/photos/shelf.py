"""An album as the views need it: small pictures, times and places as arrays, and words for them."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from stereoview.analysis.photos.album import Album
from stereoview.data.photos.pixels import THUMBNAIL
from stereoview.errors import SettingError, StereoviewError
from stereoview.scene import colours
from stereoview.scene.ticks import place_text

_KEPT, _KEPT_SHARP = 600, 32  # thumbnails, and cards from the files
_SHARP, _LONGEST = 360, 4096  # pixels of such a card, and of the panorama that it is cut from


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def filling(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The middle of a picture, as RGBA of that size."""
    return np.asarray(ImageOps.fit(Image.fromarray(pixels), size).convert("RGBA"))


class Shelf:
    def __init__(self, album: Album) -> None:
        table = album.scan.table
        self.album, self._scan = album, album.scan  # an edit of people replaces the album
        self.files: list[str] = table.file.tolist()
        self.times = table.time.to_numpy().astype("datetime64[s]")
        self.places = table[["lon", "lat"]].to_numpy()
        self.is_dated, self.is_placed = ~np.isnat(self.times), ~np.isnan(self.places[:, 0])
        # Where not all fit, any weights prefer the same ones, so those are seen to move.
        self.luck = np.random.default_rng(0).permutation(len(table))
        self.in_time = np.argsort(self.times, kind="stable")
        self.number = lru_cache(256)(album.photo)
        self._thumbnail = lru_cache(_KEPT)(self._read)
        # A slider draws the same pictures again and again, and a HEIC file is slow to decode.
        self.picture, self._sharp = (
            lru_cache(2)(self._from_file),
            lru_cache(_KEPT_SHARP)(self._card),
        )

    def __len__(self) -> int:
        return len(self.files)

    @cached_property
    def turn(self) -> np.ndarray:
        """Each photo's place in time. Those with no time come last."""
        return np.argsort(self.in_time)

    def some(self, photos: np.ndarray, count: int) -> np.ndarray:
        """Up to `count` of them, in the order of time."""
        chosen = photos[np.argsort(self.luck[photos])[:count]]
        return chosen[np.argsort(self.turn[chosen])]

    def _read(self, photo: int) -> np.ndarray:
        try:
            return self._scan.thumbnail(photo)
        except StereoviewError:  # the file and the index have both gone
            return np.full((3, 4, 3), colours.HATCH[:3], np.uint8)

    def _from_file(self, photo: int, side: int) -> np.ndarray:
        """Or else its thumbnail."""
        try:
            return self._scan.picture(photo, side)
        except StereoviewError:
            return self._thumbnail(photo)

    def _card(self, photo: int) -> np.ndarray:
        short, long = sorted(self._scan.records[photo].size)
        pixels = self._from_file(photo, min(_SHARP * long // short, _LONGEST))
        return filling(pixels, (min(pixels.shape[:2]),) * 2)

    def draw(self, photo: int, size: tuple[int, int]) -> np.ndarray:
        """From the file, if the thumbnail would be blurred."""
        pixels, whole = self._thumbnail(photo), self._scan.records[photo].size
        is_blurred = max(size) > 1.5 * min(pixels.shape[:2]) and max(whole) > THUMBNAIL
        return filling(self._sharp(photo) if is_blurred else pixels, size)

    def face_drawer(self, faces: np.ndarray) -> Callable[[int, tuple[int, int]], np.ndarray]:
        crops = dict(zip(faces.tolist(), self._scan.crops(faces), strict=True))
        return lambda face, size: filling(crops[face], size)

    def called(self, person: int) -> str:
        return self.album.names[person] or f"Person {person}"

    def reference(self, person: int) -> str:
        """A name outlasts edits and new pictures, which a number may not."""
        return self.album.names[person] or str(person)

    def person(self, reference: str | None) -> int:
        """The first, if there is no such person any longer."""
        try:
            return self.album.person(reference or 0)
        except SettingError:
            return 0

    def about(self, photo: int) -> list[str]:
        row: Any = self.album.table.iloc[photo]
        return [
            row.file,
            f"{row.time.day} {row.time:%b %Y, %H:%M}" if self.is_dated[photo] else "No time",
            place_text(row.lon, row.lat) if self.is_placed[photo] else "No place",
            *filter(None, (", ".join(map(self.called, row.people)), ", ".join(row.tags))),
        ]

    def lacking(self, photos: np.ndarray) -> list[str]:
        counts = {"time": (~self.is_dated[photos]).sum(), "place": (~self.is_placed[photos]).sum()}
        return [f"{count:,} with no {what}" for what, count in counts.items() if count]

    def when(self, photos: np.ndarray, by_clock: bool = False) -> str:
        times = self.times[photos[self.is_dated[photos]]]
        if not len(times):
            return "No time"
        first, last = pd.Timestamp(times.min()), pd.Timestamp(times.max())
        if by_clock:
            return f"{first:%H:%M}"
        if last - first < pd.Timedelta(days=1):
            return f"{first.day} {first:%b %Y}"
        if first.year != last.year:
            return f"{first.year}–{last.year}"
        return f"{first:%b %Y}" if first.month == last.month else f"{first:%b}–{last:%b %Y}"

    def where(self, photos: np.ndarray) -> str:
        places = self.places[photos[self.is_placed[photos]]]
        if not len(places):
            return "No place"
        return place_text(*places[0]) if np.ptp(places, axis=0).max() < 1 else "Several places"

    def who(self, photos: np.ndarray) -> str:
        return _commonest(self.album.table.people, photos, self.called, "Nobody")

    def what(self, photos: np.ndarray) -> str:
        return _commonest(self.album.table.tags, photos, str, "No tag")


def _commonest(lists: pd.Series, photos: np.ndarray, name: Callable[[Any], str], none: str) -> str:
    """And how many others there are, unless it is in every picture."""
    counts = Counter(each for row in lists.to_numpy()[photos] for each in row or [None])
    first, count = counts.most_common(1)[0]
    others = f" +{len(counts) - 1}" * (count < len(photos))
    return (none if first is None else name(first)) + others
