import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stereoview.cli.flags import WindowFlags, given
from stereoview.cli.results import progress_bar
from stereoview.cli.viewing import save_with_progress
from stereoview.errors import SettingError
from stereoview.files import check_output, unused_name, unwritable, written_together
from stereoview.scene.settings import Settings

_DATA_FILES = ("observations.nc", "model.nc", "samples.csv")


def demo(
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    write_data: Annotated[Path | None, Parameter(metavar="DIR")] = None,
    settings: WindowFlags = None,
) -> None:
    """Show a synthetic bloom off Florida. With no display, write a picture instead.

    Example: `stereoview demo --scene cube --mode anaglyph`

    Parameters
    ----------
    output
        Write the picture or a movie to this file, and open no window.
    write_data
        Save the demo's observations, a model of them and a table of samples in this folder.
    """
    chosen = given(settings, Settings)
    from stereoview.app.export import SUFFIXES

    if output:
        check_output(output, SUFFIXES)
    if write_data:
        _write_data(write_data)
        if not output:
            return
    with progress_bar("Growing a bloom"):
        from stereoview.app.viewer import Viewer
        from stereoview.data.synthetic import LEVEL, demo_observations
        from stereoview.render.window import has_display

        chosen.setdefault("level", LEVEL)
        viewer = Viewer(demo_observations(), **chosen)
    with viewer:
        if output is None and has_display():
            viewer.set(**{"play": True, "time": 1} | chosen)
            viewer.show()
        else:
            path = output or unused_name("stereoview-demo", ".png")
            save_with_progress(viewer, path)
            print(path if output else f"There is no display, so the picture is in {path.resolve()}")
    print(f"Try it on your own NetCDF or CSV file:\n  {_command()} view YOUR_FILE")


def _write_data(folder: Path) -> None:
    from stereoview.data import synthetic
    from stereoview.data.writing import write_netcdf

    paths = [folder / name for name in _DATA_FILES]
    if taken := [path for path in paths if path.exists()]:
        raise SettingError(
            f"{taken[0]} already exists, and is left as it is. Choose another folder."
        )
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from error
    with progress_bar("Growing a bloom"), written_together(folder) as scratch:
        observations, model, samples = (scratch / name for name in _DATA_FILES)
        write_netcdf(synthetic.demo_observations(), observations)
        write_netcdf(synthetic.demo_model(), model)
        synthetic.demo_samples().to_csv(samples, index=False)
    print(*paths, sep="\n")


def _command() -> str:
    """How to start this program again, even from an environment that is not activated."""
    script = shutil.which("stereoview", path=Path(sys.executable).parent)
    if script and script == shutil.which("stereoview"):
        return "stereoview"
    if script and Path(script).is_relative_to(Path.cwd()):
        return os.path.relpath(script)
    return script or f"{sys.executable} -m stereoview"
