"""games.csv: a row for each game."""

from collections.abc import Sequence

import numpy as np

from commonground.agents.match import CHUNK, Played
from commonground.envs.core.records import Array
from commonground.evaluation.core.game_metrics import game_metrics
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import analysis_of
from commonground.evaluation.report import Rows


def columns_of(played: Played) -> dict[str, Array]:
    """By [game] or [game, seat]."""
    game = played.games.table.game
    columns = {
        "game": played.numbers,
        "seed": played.seeds,
        "first_seat": game_metrics(game).prize.first_seats(played).astype(np.int8),
        "role": played.games.roles.astype(np.int8),
        "win": played.games.wins.astype(np.float32),
        "reward": played.games.rewards.astype(np.float32),
        **analysis_of(game).columns(played),
    }
    # A stored job's arrays come back in the order of their names.
    return {
        f"{place:02} {name}": each for place, (name, each) in enumerate(columns.items()) if each is not None
    }


def game_rows(sizes: Sequence[Figures], panel: Sequence[str]) -> Rows:
    """A seat's columns are empty at a table without that seat."""
    most = max(each.table.players for each in sizes)
    for figures in sizes:
        table, whole = figures.table, {name[3:]: each for name, each in sorted(figures.rows().items())}
        if figures is sizes[0]:
            by_seat = (
                [name] if each.ndim == 1 else [f"{name}_{seat}" for seat in range(most)]
                for name, each in whole.items()
            )
            yield ["players", *(heading for own in by_seat for heading in own), "bots"]
        names = {"role": table.game.roles, **analysis_of(table.game).names(table)}
        members = np.repeat(np.array(panel, object), figures.games_by_member)
        for first in range(0, figures.games, CHUNK):
            columns = []
            for name, column in whole.items():
                part = column[first : first + CHUNK]
                cells = (part.astype(np.float64).round(4) if part.dtype.kind == "f" else part).astype(object)
                if name in names:
                    cells = np.array([*names[name], None], object)[part]  # NOBODY indexes the None.
                if part.ndim == 2:
                    cells = cells[:, :most]
                    cells[:, table.players :] = None
                columns.append(cells)
            for row in np.column_stack([*columns, members[first : first + CHUNK]]).tolist():
                yield [table.players, *row]
