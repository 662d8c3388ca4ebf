from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stereoview.cli.flags import Files, ModelFlags, Obstacles, PictureFlags, ReadingFlags, given
from stereoview.cli.opening import console, input_files, open_viewer
from stereoview.files import check_output
from stereoview.scene.settings import Settings


def render(
    files: Files,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The PNG or JPEG file to write.")],
    reading: ReadingFlags = None,
    model: ModelFlags | None = None,
    settings: PictureFlags = None,
    obstacles: Obstacles = None,
) -> None:
    """Write the window's picture to a file. It needs no display.

    Example: `stereoview render rain.nc --level 5 --mode sbs -o storm.png`
    """
    from stereoview.app.export import PICTURE_SUFFIXES

    check_output(output, PICTURE_SUFFIXES, input_files(files, model, obstacles))
    viewer = open_viewer(files, model, obstacles, reading, given(settings, Settings))
    with viewer, console.status("Drawing"):
        viewer.save(output)
    print(output)
