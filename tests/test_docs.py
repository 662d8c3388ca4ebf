import re
import runpy
from pathlib import Path

from PIL import Image

from stereoview.cli.demo import demo

ROOT = Path(__file__).parents[1]


def test_the_generated_references_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts/write_docs.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run `make docs`"


def test_the_readmes_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo(write_data=tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1], {})
    assert Image.open("compare.png").size == (3840, 1080)
