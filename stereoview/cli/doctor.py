import json
from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter


def doctor(*, as_json: Annotated[bool, Parameter(name="--json", negative=())] = False) -> int:
    """Check the OpenGL driver, monitors, gamepads, headset and extras. Exits 0 if it can render.

    Parameters
    ----------
    as_json
        Print JSON.
    """
    from stereoview.app.checkup import checkup

    can_render, findings = checkup()
    if as_json:
        print(
            json.dumps({"can_render": can_render, "findings": [*map(asdict, findings)]}, indent=2)
        )
    else:
        for finding in findings:
            print(
                f"{finding.topic:12} {finding.found}"
                + f"\n{'':12} -> {finding.cure}" * bool(finding.cure)
            )
    return 0 if can_render else 1
