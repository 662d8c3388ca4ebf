"""Several edits of people at once, as a command line gives them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from stereoview.analysis.photos.album import Album, Person
from stereoview.data.photos.folder import SUFFIXES
from stereoview.data.photos.marks import Mark, change_marks
from stereoview.errors import SettingError


class Edit(NamedTuple):
    kind: Literal["forget", "merge", "name", "split"]
    people: Sequence[Person]
    name: str = ""
    files: Sequence[str] = ()  # whose faces are split off; each may list several, with commas


def applied(album: Album, edits: Sequence[Edit]) -> Album:
    """All of them are saved, or none. A person's number means what it did before the first."""
    if not edits:
        return album
    held = [[int(album.rows(person)[0]) for person in edit.people] for edit in edits]

    def change(marks: list[Mark]) -> list[Mark]:
        draft = replace(album, marks=marks, saves=False)
        for edit, rows in zip(edits, held, strict=True):
            draft = _applied(draft, edit, [*map(draft.person_at, rows)])
        return draft.marks

    return replace(album, marks=change_marks(change))


def _applied(album: Album, edit: Edit, people: list[int]) -> Album:
    match edit.kind:
        case "forget":
            return album.forget(people[0])
        case "merge":
            return album.merge(*people)
        case "name":
            return album.name(people[0], edit.name)
    own = album.faces.photo[album.faces.person == people[0]]
    files = [file for text in edit.files for file in _files_in(album, text)]
    photos = [album.photo(file) for file in files]
    for file, photo in zip(files, photos, strict=True):
        if not (own == photo).any():
            raise SettingError(f"{file} shows no face of person {edit.people[0]}. Leave it out.")
    return album.split(people[0], own.index[own.isin(photos)] if photos else None)


def _files_in(album: Album, text: str) -> list[str]:
    """A comma parts two names only after a picture's suffix, and not within a name that exists."""
    if any(f"/{file}".endswith(f"/{text}") for file in album.table.file):
        return [text]
    files = [""]
    for piece in text.split(","):
        files[-1] += piece
        if piece.lower().endswith(SUFFIXES):
            files.append("")
        else:
            files[-1] += ","
    return [file.removesuffix(",") for file in files if file]
