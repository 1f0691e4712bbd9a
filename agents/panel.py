"""A game's trained bots: independent training seeds of one recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

CHAMPIONS = Path(__file__).with_name("champions")


def files_of(stem: str, seeds: int) -> list[Path]:
    return [CHAMPIONS / f"{stem}_{seed}.safetensors" for seed in range(1, seeds + 1)]


@dataclass(frozen=True)
class Panel:
    """The bots `champion_1`, `champion_2` and so on.

    Args:
        files: Their bot files, in that order.
        champion: The number of the least exploitable, which is also called `champion`.
        boxes: By the name of another shipped ruleset, the files of its own panel: `NAME_1` and so on.
    """

    files: Sequence[Path]
    champion: int = 1
    boxes: Mapping[str, Sequence[Path]] = field(default_factory=dict)

    def members(self, box: str = "") -> dict[str, Path]:
        """The bot files by name.

        Args:
            box: The name of a shipped ruleset. One with no panel of its own gets the default's.
        """
        name, files = (box, self.boxes[box]) if box in self.boxes else ("champion", self.files)
        return {f"{name}_{number}": file for number, file in enumerate(files, 1)}
