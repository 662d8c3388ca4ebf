import sys
from typing import Any

from stereoview import stopping
from stereoview.cli.flags import AutomatonFlags, Date, Files, Level, Output, ReadingFlags, Switch
from stereoview.cli.results import AsJson, console, print_json, print_table, progress_bar
from stereoview.cli.surroundings import SurroundingsFlags, open_run
from stereoview.errors import SettingError
from stereoview.files import unused_name

_INTERRUPTED = 130  # the exit status that shells give Ctrl-C
_SECONDS_TO_SAVE = 20


def fit(
    files: Files,
    /,
    *,
    output: Output = None,
    level: Level = None,
    test_from: Date = None,
    overlap: Switch = False,
    as_json: AsJson = False,
    reading: ReadingFlags = None,
    automaton: AutomatonFlags = None,
    surroundings: SurroundingsFlags | None = None,
) -> None:
    """Find the automaton's parameters on one period, and test them on a later one.

    A parameter that you give is held fixed. Ctrl-C keeps the best so far.

    Example: `stereoview fit bloom.nc --level 1 -o fitted.toml`

    Parameters
    ----------
    output
        The TOML file to write, which `--parameters` takes. By default, fitted.toml or the next
        free name.
    test_from
        The first date or frame to test on. By default, the latest third of the frames.
    overlap
        Also count the leads at which gridded samples still hold the start's own samples.
    """
    if surroundings and surroundings.origin:
        raise SettingError("A fit starts its runs from the observations. Leave out --from.")
    output = output or unused_name("fitted", ".toml")
    truth, keywords = open_run(files, level, reading, automaton, surroundings, output, (".toml",))
    from stereoview.sim import fitting

    stopping.allow(_SECONDS_TO_SAVE)
    with progress_bar("Fitting") as progress:
        result = fitting.fit(
            truth,
            test_from=test_from,
            output=output,
            overlap=overlap,
            progress=progress,
            **keywords,
        )
    if as_json:
        print_json(result | {"output": str(output)})
    else:
        _print_fit(result)
    console.print(f"Wrote {output}", markup=False, highlight=False)
    if result["interrupted"]:
        sys.exit(_INTERRUPTED)


def _print_fit(result: dict[str, Any]) -> None:
    import pandas as pd

    def flags(parameters: dict[str, Any]) -> str:
        texts = {
            k: ",".join(map(str, v)) if isinstance(v, tuple) else v for k, v in parameters.items()
        }
        return " ".join(f"--{name} {text}" for name, text in texts.items())

    fitted = flags(result["parameters"]) or "the defaults, since nothing was clearly better"
    print(f"Level: {result['level']:g}\nFitted: {fitted}")
    rules = dict(result["rules"] or {})
    if (brier := rules.pop("brier", None)) is not None and rules != result["parameters"]:
        print(f"The rules alone, at a Brier score of {brier:.4g}: {flags(rules) or 'the defaults'}")
    print()
    periods = [{"period": name, **result[name]} for name in ("training", "test") if result[name]]
    print_table(pd.DataFrame(periods).drop(columns="frames", errors="ignore"))
