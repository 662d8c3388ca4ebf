from contextlib import suppress
from pathlib import Path

from stereoview.cli.flags import (
    FilesOrTour,
    ModelFlags,
    Picks,
    ReadingFlags,
    Samples,
    Switch,
    ViewFlags,
    given,
)
from stereoview.cli.opening import data_of, split_tour
from stereoview.cli.surroundings import SurroundingsFlags
from stereoview.cli.viewing import open_viewer, with_files, with_surroundings
from stereoview.errors import SettingError
from stereoview.scene.settings import Settings


def view(
    files: FilesOrTour = None,
    /,
    *,
    resume: Switch = False,
    reading: ReadingFlags = None,
    model: ModelFlags | None = None,
    settings: ViewFlags = None,
    surroundings: SurroundingsFlags | None = None,
    samples: Samples = None,
    picks: Picks = None,
) -> None:
    """Open the observations and a simulation of them in a window. H there lists the controls.

    Example: `stereoview view chlorophyll.nc --level 1 --scene cube --mode dual`

    Parameters
    ----------
    resume
        Return to the last view, as after a crash.
    """
    from stereoview.app.resume import load_resume

    files, tour = split_tour(files)
    chosen = with_files(given(settings, Settings), surroundings, picks)
    last = load_resume() if resume else None
    if last:
        tour, chosen = tour or (Path(last.tour) if last.tour else None), last.settings | chosen
    if str(chosen.get("mode")).lower() == "vr":  # told before the data takes its time to be read
        from stereoview.render.headset.runtime import Runtime

        Runtime().close()
    data = data_of(files, model, samples, reading, last.data if last else tour)
    data = with_surroundings(data, surroundings)
    with open_viewer(data, tour, chosen) as viewer:
        if last and last.tour and last.stop is not None:
            with suppress(SettingError):  # the stop has since been taken out of the file
                viewer.go_to(last.stop + 1)
            viewer.set(**dict.fromkeys(("cut", "tilt", "caption", "title")) | chosen)
        viewer.show()
