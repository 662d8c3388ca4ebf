from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stereoview.cli.flags import (
    FilesOrTour,
    ModelFlags,
    MovieFlags,
    Obstacles,
    PictureFlags,
    ReadingFlags,
    given,
)
from stereoview.cli.opening import data_of, open_viewer, save_with_progress, split_tour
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
    obstacles: Obstacles = None,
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

    (files, tour), chosen = split_tour(files), given(settings, Settings)
    options, data = given(movie, Movie), data_of(files, model, obstacles, reading, tour)
    check_output(output, SUFFIXES, find_files([*data.paths, *filter(None, [tour])]))
    with open_viewer(data, tour, chosen) as viewer:
        if stop is not None:
            viewer.go_to(stop)
            viewer.set(**chosen)
        save_with_progress(viewer, output, **options)
    print(output)
