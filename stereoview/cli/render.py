from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stereoview.cli.flags import (
    FilesOrTour,
    ModelFlags,
    MovieFlags,
    Picks,
    PictureFlags,
    ReadingFlags,
    Samples,
    given,
)
from stereoview.cli.opening import data_of, split_tour
from stereoview.cli.surroundings import SurroundingsFlags
from stereoview.cli.viewing import open_viewer, save_with_progress, with_files, with_surroundings
from stereoview.data.sources import find_files
from stereoview.files import check_output
from stereoview.scene.settings import Movie, Settings


def render(
    files: FilesOrTour = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    stop: int | None = None,
    reading: ReadingFlags = None,
    model: ModelFlags | None = None,
    settings: PictureFlags = None,
    movie: MovieFlags = None,
    surroundings: SurroundingsFlags | None = None,
    samples: Samples = None,
    picks: Picks = None,
) -> None:
    """Write the window's picture, or a movie of it, to a file. It needs no display.

    Example: `stereoview render rain.nc --level 5 --mode sbs -o storm.png`

    Parameters
    ----------
    output
        A picture (.png, .jpg, .jps) or a movie (.gif, .mp4, .mkv).
    stop
        The tour's stop to show, counted from 1.
    """
    from stereoview.app.export import SUFFIXES

    (files, tour), options = split_tour(files), given(movie, Movie)
    chosen = with_files(given(settings, Settings), surroundings, picks)
    data = with_surroundings(data_of(files, model, samples, reading, tour), surroundings)
    check_output(output, SUFFIXES, find_files([*data.paths, *filter(None, [tour])]))
    with open_viewer(data, tour, chosen) as viewer:
        if stop is not None:
            viewer.go_to(stop)
            viewer.set(**chosen)
        save_with_progress(viewer, output, **options)
    print(output)
