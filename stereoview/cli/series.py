"""What `similar` and `cluster` share: their flags, reading, known classes, and MVQ's files."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from stereoview.cli.flags import flags_of
from stereoview.cli.results import progress_bar
from stereoview.comparing import Likeness, Series
from stereoview.errors import DataError, SettingError
from stereoview.files import check_output

if TYPE_CHECKING:
    import numpy as np

    from stereoview.analysis.series.comparison import Comparison
    from stereoview.data.series.collection import Collection

SeriesFlags: Any = flags_of(Series)
LikenessFlags: Any = flags_of(Likeness)

SeriesFiles = Annotated[
    list[Path],
    Parameter(help="A table of series, a folder of them, a .npy array, a field, or a tour."),
]
Classes = Annotated[
    str | None,
    Parameter(
        help="Known classes to score against: a column's name, `folder`, or a file with a line for "
        "each series. By default, a column named class or label, or else the folders.",
        metavar="VALUE",
    ),
]

log = logging.getLogger(__name__)


@Parameter(name="*", group=Group("Codebooks"))
@dataclass
class MvqFiles:
    codebooks: Path | None = None
    """MVQ: a .png or .csv file for the codewords of each level."""
    words: Path | None = None
    """MVQ: a .csv file for each series as a string of codewords."""

    def check(self, method: str | None, inputs: list[Path]) -> None:
        for path, suffixes in ((self.codebooks, (".png", ".csv")), (self.words, (".csv",))):
            if path:
                check_output(path, suffixes, inputs)
                if str(method).lower() != "mvq":
                    raise SettingError("--codebooks and --words are MVQ's. Add --method mvq.")

    def write(self, comparison: "Comparison") -> None:
        from stereoview.analysis.series.mvq import MVQ
        from stereoview.data.series.writing import listing
        from stereoview.data.writing import write_csv

        if not isinstance(mvq := comparison.measure, MVQ):
            return
        if self.words:
            write_csv(listing(comparison.series, **mvq.words()), self.words)
        if self.codebooks and self.codebooks.suffix.lower() == ".csv":
            write_csv(mvq.codebooks(), self.codebooks)
        elif self.codebooks:
            from stereoview.app.series_sheets import save_codebooks

            save_codebooks(mvq, self.codebooks)


def read_series(files: list[Path], options: dict[str, Any]) -> "Collection":
    """Says what it read, since a table can be read more than one way."""
    with progress_bar("Reading") as progress:
        from stereoview.data.series.load import load_series

        found = load_series(files, progress=progress, **options)
    log.warning("Read %s.", found.description)
    return found


def classes_of(series: "Collection", wanted: str | None) -> "np.ndarray | None":
    import numpy as np

    from stereoview.data.tabular.content import text_of
    from stereoview.data.tabular.names import listed, named

    columns = tuple(map(str, series.details.columns))
    for name in [wanted] if wanted else ["class", "label", "folder"]:
        if (column := named(columns, name)) is not None:
            return series.details.iloc[:, column].astype(str).fillna("").to_numpy(str)
    if not wanted:
        return None
    if not Path(wanted).is_file():
        raise DataError(
            f"--classes {wanted} is neither a file nor one of the series' details: "
            f"{listed(columns) or 'they have none'}."
        )
    lines = [line.strip() for line in text_of(Path(wanted)).decode().splitlines() if line.strip()]
    if len(lines) != len(series):
        raise DataError(
            f"{wanted} has {len(lines):,} lines for {len(series):,} series. Give one class a "
            "line, in the series' order, with no header."
        )
    return np.array(lines)


def with_classes(inputs: list[Path], classes: str | None) -> list[Path]:
    return [*inputs, Path(classes)] if classes else inputs
