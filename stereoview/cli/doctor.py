from stereoview.cli.results import AsJson, print_json


def doctor(*, as_json: AsJson = False) -> int:
    """Check the OpenGL driver, monitors, gamepads, headset and extras.

    It exits with 0 if it can render at all.

    Example: `stereoview doctor`
    """
    from stereoview.app.checkup import checkup

    can_render, findings = checkup()
    if as_json:
        print_json({"can_render": can_render, "findings": findings})
    else:
        for finding in findings:
            print(
                f"{finding.topic:12} {finding.found}"
                + f"\n{'':12} -> {finding.cure}" * bool(finding.cure)
            )
    return 0 if can_render else 1
