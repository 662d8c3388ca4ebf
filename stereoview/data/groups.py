"""Two groups of cases from files: by a table of labels, by date, or as two lists."""

import calendar
import logging
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from stereoview.contrasting import Grouping
from stereoview.data.cases import Cases, Groups, frames_as_cases, joined
from stereoview.data.labels import numbers_in, read_labels
from stereoview.data.load import read
from stereoview.data.quantity import number_text
from stereoview.data.sources import Paths
from stereoview.data.tabular.names import listed
from stereoview.data.tabular.numbers import number
from stereoview.data.volumes import case_files, is_nifti, read_cases
from stereoview.dates import period, span_text
from stereoview.errors import DataError, SettingError
from stereoview.files import path_of
from stereoview.options import options_of, updated
from stereoview.reading import Reading

_MONTHS = {
    name.lower(): place % 13
    for place, name in enumerate([*calendar.month_abbr, *calendar.month_name])
    if name
}
_MOST_CODES = 5  # so few whole numbers are more likely kinds than scores

log = logging.getLogger(__name__)


def load_groups(
    paths: Paths, against: Paths | None = None, labels: str | Path | None = None, **options: Any
) -> Groups:
    """Open two groups of images or volumes, for `regions`. Their values are read when needed.

    Parameters
    ----------
    paths : path or sequence of paths
        Files of one case each, one file that holds a stack, or the files of a field.
    against : path or sequence of paths, optional
        The second group, if `paths` is the first. Two paths and nothing else are a group each.
    labels : path, optional
        A table with each case's group or score.
    **options
        `label_column`, `groups`, `split` and `during`, as in docs/regions.md; and those of `load`.
    """
    own = {name: options.pop(name) for name in options_of(Grouping) if name in options}
    grouping, tables = updated(Grouping(), own), updated(Reading(), options).selection.tables
    by_date = grouping.split and not labels
    paths = [paths] if isinstance(paths, str | PathLike) else list(paths)
    if len(paths) == 2 and not (against or labels or by_date or grouping.during):
        paths, against = paths[:1], paths[1:]
    if sum(map(bool, (against, labels, by_date, grouping.during))) != 1:
        raise SettingError(
            "Say what the two groups are, in one way: --labels TABLE, --against FILES, or for the "
            "frames of a field --split DATE or --during DATES."
        )
    if not labels and (grouping.label_column or grouping.groups):
        raise SettingError("--label-column and --groups choose from a table. Add --labels.")
    files = case_files(paths)
    if against:
        return _two_lists(files, case_files(against), options)
    if not labels:
        return _by_date(_frames(files, options), grouping)

    table = read_labels(path_of(labels), grouping.label_column, tables)
    files = [file for file in files if not file.samefile(table.path)]
    if not files:
        raise DataError(f"{labels} is the table of labels. Name the images or volumes too.")
    options.pop("sheet", None)
    if files[1:] and (texts := table.of_files(files)) is not None:
        _tell_unlabelled([file.name for file in files], texts)
        kept, in_a, names = _parted(texts, grouping, table.path)
        return Groups(read_cases([files[i] for i in kept], options, one_each=True), in_a, names)
    cases = _frames(files, options)
    texts = table.of_frames(cases.times, len(cases))
    _tell_unlabelled(list(cases.names), texts)
    kept, in_a, names = _parted(texts, grouping, table.path)
    return Groups(cases.taking(kept), in_a, names)


def load_cases(paths: Paths, **reading: Any) -> Cases:
    """One group's cases: its files, or its frames if the files are those of a field."""
    files = case_files(paths)
    if files[1:] and not is_nifti(files[0]):
        one, next_one = (_first_time(file, reading) for file in files[:2])
        if one is not None and next_one is not None and one != next_one:
            return _frames(files, reading)
    return read_cases(files, reading)


def _first_time(file: Path, reading: dict[str, Any]) -> np.datetime64 | None:
    alone = {name: value for name, value in reading.items() if name in ("var", "at_depth", "crs")}
    cases = read_cases([file], alone)
    times = cases.times if cases.ground is None else cases.ground.time.values
    return times[0] if times is not None and times.dtype.kind == "M" else None


def _frames(files: list[Path], reading: dict[str, Any]) -> Cases:
    if not files[1:]:
        return read_cases(files, reading)
    if is_nifti(files[0]):
        raise DataError(
            "NIfTI files have no dates. Give --labels, with each file's name beside its label."
        )
    return frames_as_cases(read(files, reading)[0])


def _two_lists(first: list[Path], second: list[Path], reading: dict[str, Any]) -> Groups:
    if both := {file.resolve() for file in first} & {file.resolve() for file in second}:
        raise DataError(f"{min(both)} is in both groups. Name it in one.")
    names = [
        files[0].absolute().parent.name if files[1:] else files[0].name for files in (first, second)
    ]
    if names[0] == names[1]:
        names = ["first", "second"]
    return joined(load_cases(first, **reading), load_cases(second, **reading), (names[0], names[1]))


def _by_date(cases: Cases, grouping: Grouping) -> Groups:
    times = cases.times
    if times is None:
        raise DataError("These cases have no dates to split them by. Give --labels or --against.")
    if grouping.during:
        in_a = np.any([_within(times, span) for span in grouping.during], axis=0)
        names = listed(grouping.during, 4).replace("..", " to ").strip(), "other times"
    else:
        in_a = times >= period(grouping.split)[0]
        names = f"times from {grouping.split}", f"times before {grouping.split}"
    if in_a.all() or not in_a.any():
        raise DataError(
            f"{'Every' if in_a.all() else 'No'} frame is in the group {names[0]!r}: the data runs "
            f"from {span_text(times)}. Choose dates within that."
        )
    return Groups(cases, in_a, names)


def _within(times: np.ndarray, span: str) -> np.ndarray:
    start, dots, end = (part.strip().lower() for part in span.partition(".."))
    end = end if dots else start
    if start in _MONTHS and end in _MONTHS:
        months = times.astype("datetime64[M]").astype(int) + 1
        return (months - _MONTHS[start]) % 12 <= (_MONTHS[end] - _MONTHS[start]) % 12
    first, last = period(start)[0] if start else times[0], period(end)[1] if end else times[-1]
    within = (times >= first) & (times <= last)
    if not within.any():
        log.warning("There is no frame in %s.", span)
    return within


def _tell_unlabelled(names: list[str], texts: list[str]) -> None:
    if lacking := [name for name, text in zip(names, texts, strict=True) if not text]:
        log.warning("These have no label, and are left out: %s.", listed(lacking, 5))


def _parted(
    texts: list[str], grouping: Grouping, path: Path
) -> tuple[np.ndarray, np.ndarray, tuple[str, str]]:
    """The cases in either group, whether each is in the first, and the groups' names."""
    values, filled = numbers_in(texts), np.array([bool(text) for text in texts])
    scored = np.isfinite(values)
    numeric = scored.sum() > filled.sum() / 2
    if numeric and (odd := [t for t in np.array(texts)[filled & ~scored] if np.isnan(number(t))]):
        raise DataError(
            f"{path} has {str(odd[0])!r} among its numbers. Mend it, or leave it blank."
        )
    keys = np.array([f"{v:.12g}" if v == v else "" for v in values] if numeric else texts)
    spelt = {key.casefold(): str(key) for key in keys[::-1] if key}
    keys = np.array([key.casefold() for key in keys])
    kinds = sorted(set(filter(None, keys)), key=lambda key: -float(key) if numeric else key)
    coded = len(kinds) <= _MOST_CODES and not (values[scored] % 1).any()
    if grouping.split and (grouping.groups or not numeric):
        raise SettingError("--split parts numbers, without --groups. Leave one of them out.")
    if numeric and not grouping.groups and (grouping.split or (kinds[2:] and not coded)):
        cut = _cut(grouping.split, values[scored])
        names = f"scores above {number_text(cut)}", f"scores up to {number_text(cut)}"
        return np.flatnonzero(scored), values[scored] > cut, names
    chosen = [name.casefold() for name in grouping.groups or kinds]
    if len(set(chosen)) != 2 or len(chosen) != 2 or not set(chosen) <= set(kinds):
        cure = "Choose two with --groups A,B" if kinds[1:] else "Two different ones are needed"
        raise DataError(
            f"The labels in {path} are: {listed(map(spelt.__getitem__, kinds)) or 'none'}. {cure}."
        )
    kept = np.flatnonzero(np.isin(keys, chosen))
    return kept, keys[kept] == chosen[0], (spelt[chosen[0]], spelt[chosen[1]])


def _cut(split: str | None, values: np.ndarray) -> float:
    if not split or split.lower() == "median":
        return float(np.median(values))
    if np.isnan(cut := numbers_in([split])[0]):
        raise SettingError(f"split cannot be {split!r}: with labels, give a number or median.")
    return float(cut)
