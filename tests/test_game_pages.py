import runpy
from pathlib import Path


def test_the_game_pages_are_current():
    pages = runpy.run_path(str(Path(__file__).parent.parent / "docs" / "game_pages.py"))["pages"]()
    assert len(pages) >= 2
    for path, text in pages.items():
        assert path.read_text() == text, f"{path.name} is stale: run `python docs/game_pages.py`"
