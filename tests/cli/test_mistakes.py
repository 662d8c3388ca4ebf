import pytest

from stereoview.cli import app


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("rain.nc", "run `stereoview view rain.nc`"),
        ("help", "`stereoview --help` lists the commands"),
        ("veiw rain.nc", "Did you mean view?"),
        ("plot rain.nc", "Did you mean render?"),
        ("fetch count", "Did you mean counts? `stereoview fetch --help`"),
        ("view rain.nc -o a.png", "use `stereoview render`"),
        ("score rain.nc --model=run.nc", "Did you mean --sim?"),
        ("simulate rain.nc --threshold 5 -o a.nc", "Did you mean --level?"),
        ("info rain.nc --bbox 1,2,3,4", "Did you mean --box? `stereoview info --help`"),
        ("simulate rain.nc", "needs --output. For example: stereoview simulate rain.nc"),
        ("seasons", "needs FILES. For example: stereoview seasons"),
    ],
)
def test_a_line_that_cannot_be_parsed_gets_one_line_with_a_cure(capsys, words, cure):
    with pytest.raises(SystemExit) as stop:
        app(words.split())
    printed = capsys.readouterr()
    assert stop.value.code == 2 and not printed.out
    assert printed.err.startswith("Error: ") and printed.err.count("\n") == 1
    assert cure in printed.err
