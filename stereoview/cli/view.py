from stereoview.cli.flags import Files, ModelFlags, Obstacles, ReadingFlags, WindowFlags, given
from stereoview.cli.opening import open_viewer
from stereoview.scene.settings import Settings


def view(
    files: Files,
    /,
    *,
    reading: ReadingFlags = None,
    model: ModelFlags | None = None,
    settings: WindowFlags = None,
    obstacles: Obstacles = None,
) -> None:
    """Open the observations and a simulation of them in a window. H there lists the controls.

    Example: `stereoview view chlorophyll.nc --level 1 --scene cube --mode dual`
    """
    with open_viewer(files, model, obstacles, reading, given(settings, Settings)) as viewer:
        viewer.show()
