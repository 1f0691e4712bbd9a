"""Makes the README the site's front page, and brings along the files that pages link to outside docs/."""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parent.parent
_OUTSIDE = re.compile(r"\]\(\.\./([^)#]+)")


def on_files(files: Files, config: Any) -> Files:
    readme = re.sub(r"\]\((?!https?:|#)", "](../", (ROOT / "README.md").read_text("utf-8")).replace(
        "](../docs/", "]("
    )
    files.append(File.generated(config, "index.md", content=readme))
    for path in {
        path for page in files.documentation_pages() for path in _OUTSIDE.findall(page.content_string)
    }:
        files.append(File.generated(config, f"source/{path}.txt", abs_src_path=str(ROOT / path)))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    return _OUTSIDE.sub(r"](source/\1.txt", markdown)
