import re
import runpy
from pathlib import Path

from PIL import Image

from stereoview.cli import app
from stereoview.cli.demo import demo
from stereoview.cli.render import render
from stereoview.input.bindings import load_actions

ROOT = Path(__file__).parents[1]


def test_the_generated_references_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts/write_docs.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run `make docs`"


def test_the_gallerys_commands_parse_and_draw_its_pictures():
    commands = runpy.run_path(str(ROOT / "scripts/write_docs.py"))["gallery_commands"]()
    assert commands
    for words in commands:
        app.parse_args(words, exit_on_error=False)
        assert f"(images/{words[-1]})" in (ROOT / "docs/gallery.md").read_text("utf-8")


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)[1]


def test_the_manuals_tour_and_bindings_open(tmp_path):
    demo(write_data=tmp_path)
    for page in ("tours", "controls"):
        (tmp_path / f"{page}.toml").write_text(example(f"docs/{page}.md", "toml"), "utf-8")
    render([tmp_path / "tours.toml"], output=tmp_path / "slide.png", stop=2)
    assert Image.open(tmp_path / "slide.png").size == (1920, 1080)
    assert {a.name: a.keys for a in load_actions(tmp_path / "controls.toml")}["zoom"] == "home end"


def test_the_explorers_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example("docs/explorer.md", "python"), {})
    assert Image.open("layout.png").size == (3840, 1080)
    assert Path("rising/labels.csv").exists()


def test_the_readmes_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo(write_data=tmp_path)
    exec(example("README.md", "python"), {})
    assert Image.open("compare.png").size == (3840, 1080)


def test_every_link_reaches_a_file_in_the_repository():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")):
        for link in re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
