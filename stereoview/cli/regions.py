from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter

from stereoview.cli.flags import MovieFlags, Paths, ReadingFlags, flags_of, given
from stereoview.cli.opening import data_of, split_tour
from stereoview.cli.results import AsJson, print_json, print_table, progress_bar
from stereoview.cli.showing import Show, Visit
from stereoview.contrasting import Classifying, Contrast, Grouping
from stereoview.errors import SettingError
from stereoview.files import check_output
from stereoview.options import options_of
from stereoview.scene.contrasts import RegionSettings

if TYPE_CHECKING:
    from stereoview.analysis.regions.result import Regions
    from stereoview.scene.tour import Data

GroupingFlags: Any = flags_of(Grouping)
ClassifyingFlags: Any = flags_of(Classifying)
SceneFlags: Any = flags_of(RegionSettings, "hand")

_SAVED = (".csv", ".nc", ".nii", ".nii.gz")
_LISTED = 30


@Parameter(name="*", group=Group("Groups", sort_key=-2))
@dataclass
class GroupFlags:
    labels: Path | None = None
    """A table with each case's group or score: beside its file's name or its date, or in order."""
    against: Paths = None
    """The second group's files, if FILES are the first's."""
    atlas: Path | None = None
    """A volume of numbered regions, which are then what is tested."""


@Parameter(name="*", group=Group("Cases", sort_key=-1))
@dataclass
class CaseFlags:
    classify: Paths = None
    """New cases, to put in a group each."""
    folds: int | None = None
    """Measure the classifier's accuracy in this many folds."""
    repeats: int = 1
    """How often the folds are drawn."""
    cluster_by: Literal["svd", "dft", "dwt", "paa"] | None = None
    """Put the cases in two clusters, by this reduction of their means in the regions."""


def regions(
    files: Annotated[
        list[Path],
        Parameter(help="NIfTI, NetCDF or picture files, a case each; a field; or a tour's .toml."),
    ],
    /,
    *,
    output: Annotated[list[Path] | None, Parameter(alias="-o")] = None,
    as_json: AsJson = False,
    show: Show = True,
    sources: GroupFlags | None = None,
    grouping: GroupingFlags = None,
    cases: CaseFlags | None = None,
    classifying: ClassifyingFlags = None,
    settings: SceneFlags = None,
    movie: MovieFlags = None,
    reading: ReadingFlags = None,
) -> None:
    """Find where two groups of images or volumes differ.

    Examples: `stereoview regions scans/ --labels groups.csv`, or
    `stereoview regions chlorophyll.nc --during 2005,2018 -o blooms.png`

    Parameters
    ----------
    output
        The regions as a table (.csv) or a map (.nii, .nii.gz, .nc), or the scene as a picture
        or a movie. It may be repeated.
    """
    (files, tour), outputs, cases = split_tour(files), output or [], cases or CaseFlags()
    typed = given(settings, RegionSettings)
    how = given(classifying, Classifying)
    if (how or cases.repeats != 1) and not (cases.classify or cases.folds is not None):
        raise SettingError("Nothing is to be classified. Add --classify FILES or --folds 5.")
    data, first_stop = _named(files, tour, sources or GroupFlags(), grouping, reading)
    options = {n: v for n, v in (first_stop | typed).items() if n in options_of(Contrast)}
    own = [name for name in typed if name not in options]
    visit = Visit("the scene", outputs, show and not as_json, own, movie)
    from stereoview.analysis.regions.export import write_regions
    from stereoview.data.volumes import case_files

    inputs = case_files([*data.paths, *(cases.classify or ())])
    for path in outputs:
        check_output(path, (*_SAVED, *visit.suffixes), inputs)
    found = _found(data, options, is_typed=not first_stop)
    results = _summary(found) | _of_cases(found, cases, how, data)
    for path in outputs:
        if path not in visit.pictures:
            write_regions(found, path)
    if not as_json:
        _print(results, brief=bool(outputs))
    if visit.is_shown:
        from stereoview.app.exhibits.regions import view_regions

        visit.present(view_regions(found, tour=tour, data=data, **typed))
    if as_json:
        print_json(results)
    elif outputs:
        print(*outputs, sep="\n")


def _named(
    files: list[Path], tour: Path | None, sources: GroupFlags, grouping: Any, reading: Any
) -> tuple["Data", dict[str, Any]]:
    """What the flags name, over what a tour has stored; and the view at its first stop."""
    from msgspec.structs import replace

    from stereoview.scene.tour import load_tour

    stored = load_tour(tour, RegionSettings) if tour and (tour.exists() or not files) else None
    data = data_of(files, None, None, reading, stored.data if stored else None)
    named: Any = {
        name: tuple(map(str, paths if isinstance(paths, list) else [paths]))
        for name, paths in vars(sources).items()
        if paths
    }
    data = replace(
        data, groups=data.groups | named, grouping=data.grouping | given(grouping, Grouping)
    )
    return data, stored.stops[0].view if stored and stored.stops else {}


def _found(data: "Data", options: dict[str, Any], is_typed: bool) -> "Regions":
    from stereoview.analysis.regions.finding import Study
    from stereoview.analysis.regions.methods import contrast_of
    from stereoview.data.groups import load_groups
    from stereoview.data.volumes import case_files, read_cases
    from stereoview.options import updated

    labels, atlas = next(iter(data.groups.get("labels", ())), None), data.groups.get("atlas")
    # A stop keeps the values of every method's knobs, which would be mistakes if they were typed.
    contrast = contrast_of(options, bool(atlas)) if is_typed else updated(Contrast(), options)
    updated(Grouping(), data.grouping)  # a tour must not slip other options in among these
    with progress_bar("Reading") as progress:
        against = data.groups.get("against")
        groups = load_groups(data.files, against, labels, **data.reading | data.grouping)
        codes = None
        if atlas:
            where = {n: v for n, v in data.reading.items() if n in ("box", "extent")}
            stored = read_cases(case_files(atlas)[:1], where, one_each=True)
            stored.check_like(groups.cases, "the atlas", "the cases")
            codes = stored.read(0)
        study = Study(groups, contrast.level, codes, progress)
    with progress_bar("Testing") as progress:
        return study.found(contrast, progress)


def _summary(found: "Regions") -> dict[str, Any]:
    groups, contrast = found.groups, found.contrast
    return {
        "groups": dict(zip(groups.names, groups.sizes, strict=True)),
        "method": contrast.method,
        "test": contrast.test,
        "correction": contrast.correction,
        "significance": contrast.threshold,
        "series": found.is_series,
        "tests": found.tests,
        "voxel_tests": found.voxel_tests,
        "cells": int(found.mask.sum()),
        "least_p_corrected": float(found.trials.p_corrected.to_numpy().min(initial=1)),
        "regions": found.table,
    }


def _of_cases(
    found: "Regions", cases: CaseFlags, how: dict[str, Any], data: "Data"
) -> dict[str, Any]:
    import numpy as np
    import pandas as pd

    results: dict[str, Any] = {}
    groups = found.groups
    if cases.cluster_by:
        with progress_bar("Clustering"):
            results["clusters"] = pd.DataFrame(
                {
                    "case": groups.cases.names,
                    "group": np.where(groups.in_a, *groups.names),
                    "cluster": found.clusters(cases.cluster_by),
                }
            )
    if not cases.classify and cases.folds is None:
        return results
    from stereoview.analysis.regions.classifier import RegionClassifier
    from stereoview.data.groups import load_cases

    with progress_bar("Classifying"):
        classifier = RegionClassifier(found, **how)
    if cases.folds is not None:
        with progress_bar("Classifying") as progress:
            results["validation"] = classifier.cross_validate(cases.folds, cases.repeats, progress)
    if cases.classify:
        reading = {n: v for n, v in data.reading.items() if n not in ("start", "end", "sheet")}
        with progress_bar("Classifying"):
            new = load_cases(cases.classify, **reading)
            chances = classifier.probability(new)
        results["classified"] = pd.DataFrame(
            {
                "case": new.names,
                "group": np.where(chances > 0.5, *groups.names),
                "probability": np.maximum(chances, 1 - chances),
            }
        )
    return results


def _print(results: dict[str, Any], brief: bool) -> None:
    """With `brief`, the regions have gone to a file, and only what else was asked for is shown."""
    table = results["regions"]
    if not brief:
        print(" against ".join(f"{name} ({size:,})" for name, size in results["groups"].items()))
        print(
            f"{len(table):,} region{'s' * (len(table) != 1)} from {results['tests']:,} tests, "
            f"among {results['voxel_tests']:,} cells that vary."
        )
        if not len(table):
            series = ", with each case's likeness to the last allowed for" * results["series"]
            print(f"The least corrected p-value is {results['least_p_corrected']:.2g}{series}.")
    if len(table) and not brief:
        print_table(table[:_LISTED])
        if len(table) > _LISTED:
            print(f"And {len(table) - _LISTED:,} more, which -o regions.csv lists.")
    if scores := results.get("validation"):
        print(
            f"Accuracy {scores['accuracy']:.3f} in {scores['folds']} folds (s.d. "
            f"{scores['fold_sd']:.3f}). Naming the larger group gives {scores['chance']:.3f}."
        )
    for name in ("classified", "clusters"):
        if name in results:
            print_table(results[name])
