"""A game's trained bots: independent training seeds of one recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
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
        for_v0: If they read a later version, the bot `champion_v0`, which answers bare `_v0` arrays for them.
    """

    files: Sequence[Path]
    champion: int = 1
    for_v0: Path | None = None

    @property
    def members(self) -> dict[str, Path]:
        """The bot files by name."""
        return {f"champion_{number}": file for number, file in enumerate(self.files, 1)}
