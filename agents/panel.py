"""A game's trained bots: independent training seeds of one recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

CHAMPIONS = Path(__file__).with_name("champions")


@dataclass(frozen=True)
class Panel:
    """The bots `champion_1`, `champion_2` and so on.

    Args:
        files: Their bot files, in that order.
        champion: The number of the least exploitable, which is also called `champion`.
    """

    files: Sequence[Path]
    champion: int = 1

    @property
    def members(self) -> dict[str, Path]:
        return {f"champion_{number}": file for number, file in enumerate(self.files, 1)}
