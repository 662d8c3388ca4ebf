"""Open a viewer on what the flags, a tour or the last view name."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stereoview.cli.opening import read_data, read_sim
from stereoview.cli.results import progress_bar
from stereoview.cli.surroundings import SurroundingsFlags, read_surroundings
from stereoview.parameters import with_stored

if TYPE_CHECKING:
    from stereoview.app.shower import Shower
    from stereoview.app.viewer import Viewer
    from stereoview.scene.tour import Data


def with_surroundings(data: "Data", flags: SurroundingsFlags | None) -> "Data":
    """The automaton's files that were typed, over those that were stored."""
    from msgspec.structs import replace

    typed = {name: value for name, value in asdict(flags or SurroundingsFlags()).items() if value}
    typed.pop("parameters", None)  # these become settings
    when = typed.pop("origin_time", data.origin_time)
    words: Any = {n: typed.pop(n) for n in list(typed) if n.endswith(("_var", "_units"))}
    files = {n: tuple(map(str, v if isinstance(v, list) else [v])) for n, v in typed.items()}
    files = data.surroundings | files
    return replace(
        data,
        surroundings=files,
        described=data.described | words,
        origin_time=when if "origin" in files else None,
    )


def with_files(
    settings: dict[str, Any], flags: SurroundingsFlags | None, picks: Path | None
) -> dict[str, Any]:
    """The settings that were typed, over those of a file of parameters or of picks."""
    if flags and flags.origin_time:
        settings = {"origin_time": flags.origin_time} | settings
    if picks:
        from stereoview.analysis.tracking.picks import load_picks

        settings = track_settings(load_picks(picks)) | settings
    return with_stored(flags and flags.parameters, settings)


def track_settings(picked: dict[str, Any]) -> dict[str, Any]:
    """The viewer's settings for the keywords of `track`."""
    from stereoview.dates import iso

    texts = [f"{x},{y},{iso(time)}" for x, y, time in picked["pick"]]
    cut = {name: value for name, value in picked.items() if name in ("level", "probability")}
    return {"tool": "track", "pick": texts, **cut}


def open_viewer(data: "Data", tour: Path | None, settings: dict[str, Any]) -> "Viewer":
    truth, samples = read_data(data)
    sim: Any = None if [name.lower() for name in data.sim] == ["none"] else "automaton"
    sim = read_sim(data, truth) if data.model_files else sim
    with progress_bar("Reading"):
        if data.samples:
            from stereoview.data.samples import load_samples

            shared = {name: data.reading[name] for name in ("dates",) if name in data.reading}
            samples, settings = load_samples(data.samples, **shared), {"points": True} | settings
        files: Any = {**data.surroundings, **data.described}
        flags = SurroundingsFlags(**files, origin_time=data.origin_time)
        keywords = read_surroundings(flags, data.reading.get("box"))
    from stereoview.app.viewer import Viewer

    keywords |= {"samples": samples, "scheduler": data.reading.get("scheduler")}
    with progress_bar("Preparing"):
        return Viewer(truth, sim, tour=tour, data=data, **keywords, **settings)


def save_with_progress(viewer: "Shower[Any]", path: Path, **options: Any) -> None:
    with progress_bar("Drawing") as progress:
        viewer.save(path, progress, **options)
