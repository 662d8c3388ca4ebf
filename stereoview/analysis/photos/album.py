"""A folder of photos with the people in them, ready to be grouped."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster import vq

from stereoview.albums import Cutting, Photos, Scanning, Weights
from stereoview.analysis.photos.events import Grouping
from stereoview.analysis.photos.faces import finder_for, groups_of
from stereoview.analysis.photos.likeness import Likeness, Traits, on_one_clock
from stereoview.analysis.photos.people import Sightings, Who, identify
from stereoview.data.photos.marks import Mark, change_marks, read_marks
from stereoview.data.photos.scan import Scan, scan
from stereoview.errors import SettingError
from stereoview.files import path_of
from stereoview.options import options_of, updated
from stereoview.workers import Progress

Person = int | str  # a number, or a name
MOST_LETTERS = 200


@dataclass(frozen=True, eq=False)
class Album:
    """Photos, faces and people are each numbered from 0.

    An edit is saved at once and gives a new album, in which people may have other numbers.
    """

    scan: Scan
    sightings: Sightings
    groups: np.ndarray  # of the faces, before any name or edit
    marks: list[Mark]
    saves: bool = True  # or else edits last only as long as the album

    def __len__(self) -> int:
        return len(self.scan)

    def __repr__(self) -> str:
        return f"<Album of {len(self):,} photos in {self.scan.folder}>"

    @cached_property
    def _identified(self) -> tuple[np.ndarray, list[Who]]:
        return identify(self.sightings, self.groups, self.marks)

    @property
    def _labels(self) -> np.ndarray:
        return self._identified[0]

    @cached_property
    def names(self) -> list[str]:
        """Each person's, or empty."""
        return [who.name for who in self._identified[1]]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each photo: the scan's columns, and lists of its `people` and their `names`."""
        people: list[dict[int, None]] = [{} for _ in range(len(self))]
        for photo, person in zip(self.sightings.photos, self._labels.tolist(), strict=True):
            people[photo][person] = None
        names = [[self.names[person] for person in row if self.names[person]] for row in people]
        return self.scan.table.assign(people=[*map(list, people)], names=names)

    @cached_property
    def faces(self) -> pd.DataFrame:
        """A row for each face: its photo, its person, and its edges as shares of the photo."""
        edges = pd.DataFrame(self.scan.face_boxes, columns=["left", "top", "right", "bottom"])
        return edges.assign(photo=self.scan.face_photos, person=self._labels[: len(edges)])

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row for each person: their number and name, and how many faces and photos they have."""
        count = len(self.names)
        seen = np.array([person for row in self.table.people for person in row], int)
        return pd.DataFrame(
            {
                "person": np.arange(count),
                "name": self.names,
                "faces": np.bincount(self.faces.person, minlength=count),
                "photos": np.bincount(seen, minlength=count),
            }
        )

    @cached_property
    def traits(self) -> Traits:
        table = self.table
        clocks = (table.time - pd.Timestamp(0)).dt.total_seconds().to_numpy()
        seconds = on_one_clock(clocks, table.utc_offset.to_numpy())
        # Strangers count as one, or each would make an event.
        is_known = ((self.people.photos > 1) | (self.people.name != "")).tolist()
        people = ([person if is_known[person] else -1 for person in row] for row in table.people)
        tags = (map(str.casefold, row) for row in table.tags)
        lat, lon = table.lat.to_numpy(), table.lon.to_numpy()
        return Traits.of(seconds, lat, lon, self.scan.histograms, people, tags)

    def grouped(self, weights: Weights | None = None) -> Grouping:
        """The tree of the usual weights, with which a folder opens, is kept in its index."""
        weights = weights or Weights()
        index = self.scan.index if weights == Weights() else None
        return Grouping(Likeness.of(self.traits, weights), index)

    def report(self, grouping: Grouping, cutting: Cutting | None = None) -> pd.DataFrame:
        """The table with each photo's `event` and `sub_event`, as it is exported."""
        table = self.table.assign(
            event=grouping.events(cutting), sub_event=grouping.sub_events(cutting)
        )
        first = ["file", "time", "lat", "lon", "faces", "event", "people", "sub_event", "names"]
        return table[[*first, *(name for name in table if name not in first)]]

    def photo(self, file: str | PathLike[str]) -> int:
        """A photo's number, from its path, its path within the folder, or its name alone."""
        path, files = Path(file), self.table.file.tolist()
        wanted = [path.as_posix()]
        if (whole := path.parent.resolve() / path.name).is_relative_to(self.scan.folder.resolve()):
            wanted.append(whole.relative_to(self.scan.folder.resolve()).as_posix())
        found = [files.index(name) for name in wanted if name in files][:1]
        found = found or [row for row, name in enumerate(files) if name.endswith(f"/{wanted[0]}")]
        if len(found) != 1:
            raise SettingError(
                f"{len(found) or 'No'} pictures in {self.scan.folder} are named {file}. Give its "
                f"path within the folder, as in {files[found[0] if found else 0]}."
            )
        return found[0]

    def person(self, person: Person) -> int:
        """A person's number, from it or their name."""
        text, count = str(person).strip().casefold(), len(self.names)
        if text.isdecimal() and int(text) < count:
            return int(text)
        if text and text in (names := [name.casefold() for name in self.names]):
            return names.index(text)
        cure = f"Give a name, or a number from 0 to {count - 1}." if count else "It shows nobody."
        raise SettingError(f"There is no person {str(person)!r} in {self.scan.folder}. {cure}")

    def rows(self, person: Person) -> np.ndarray:
        """A person's sightings. Those of faces have the faces' numbers."""
        return np.flatnonzero(self._labels == self.person(person))

    def person_at(self, row: int) -> int:
        """Whose a sighting is, which finds a person again after an edit."""
        return int(self._labels[row])

    def name(self, person: Person, name: str) -> "Album":
        """Giving another person's name makes the two one. An empty name takes theirs away."""
        name = " ".join(name.split())
        if name.isdecimal() or len(name) > MOST_LETTERS or not name.replace(" ", "").isprintable():
            raise SettingError(
                f"{name[:MOST_LETTERS]!r} cannot be a name. Give plain text that is not a number, "
                f"in at most {MOST_LETTERS} letters."
            )
        return self._marked({Who(name) if name else _someone(): self.rows(person)})

    def merge(self, *people: Person) -> "Album":
        """Make people one, with the first name that they have."""
        numbers = [*dict.fromkeys(map(self.person, people))]
        if len(numbers) < 2:
            raise SettingError("Merging takes two or more different people, as in 3,7.")
        who = self._who(next((each for each in numbers if self.names[each]), numbers[0]))
        return self._marked({who: np.concatenate([*map(self.rows, numbers)])})

    def split(self, person: Person, faces: Iterable[int] | None = None) -> "Album":
        """Make some of a person's faces someone else's: by default, those least like the rest."""
        rows = self.rows(person)
        parted = self._odd_faces(rows) if faces is None else np.unique(np.fromiter(faces, int))
        if not (0 < len(parted) < len(rows) and np.isin(parted, rows).all()):
            raise SettingError(
                f"Splitting takes some of the faces of person {person}, but not all. They have "
                f"{len(rows)}."
            )
        kept = np.setdiff1d(rows, parted)
        return self._marked({self._who(self.person(person)): kept, _someone(): parted})

    def forget(self, person: Person) -> "Album":
        """Take back every edit of a person's faces."""
        return self._marked({None: self.rows(person)})

    def _odd_faces(self, rows: np.ndarray) -> np.ndarray:
        """The smaller side of 2-means, begun from two faces that are far apart."""
        faces = rows[rows < len(self.groups)]
        features = self.scan.features(faces).astype(float)
        if len(faces) < 2 or not np.ptp(features, axis=0).any():
            return faces[:0]
        one = features[vq.vq(features, features.mean(axis=0)[None])[1].argmax()]
        other = features[vq.vq(features, one[None])[1].argmax()]
        sides = vq.kmeans2(features, np.array([one, other]))[1]
        return faces[sides == np.bincount(sides).argmin()]

    def _who(self, person: int) -> Who:
        who = self._identified[1][person]
        return who if any(who) else _someone()

    def _marked(self, changes: dict[Who | None, np.ndarray]) -> "Album":
        changed = {row for rows in changes.values() for row in rows.tolist()}
        new = [self.sightings.mark(row, who) for who in changes if who for row in changes[who]]

        def change(marks: list[Mark]) -> list[Mark]:
            old = {mark for mark, row in self.sightings.marked(marks) if row in changed}
            return [mark for mark in marks if mark not in old] + new

        return replace(self, marks=change_marks(change) if self.saves else change(self.marks))


def _someone() -> Who:
    return Who(group=uuid.uuid4().hex)


def load_photos(folder: str | PathLike[str], progress: Progress = None, **options: Any) -> Album:
    """Read the pictures in a folder and the folders in it, or recall them from the index.

    Parameters
    ----------
    **options
        Those of `stereoview.albums.Scanning`, such as `faces=False` or `cropped_faces=True`.
    """
    scanning, marks = updated(Scanning(), options), read_marks()
    scanned = scan(path_of(folder), finder_for(scanning), progress)
    return Album(scanned, Sightings.of(scanned), groups_of(scanned, scanning), marks)


def photos(folder: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """Group a folder's pictures into events, and their faces into people.

    Parameters
    ----------
    **options
        Those of `stereoview.albums.Photos`, such as `time_weight=0` or `events=5`.

    Returns
    -------
    DataFrame
        A row for each picture: file, time, lat, lon, faces, event, people, sub_event, names,
        utc_offset, width, height and tags.
    """
    chosen = updated(Photos(), options)
    album = load_photos(folder, **{k: v for k, v in options.items() if k in options_of(Scanning)})
    return album.report(album.grouped(chosen.weights), chosen.cutting)
