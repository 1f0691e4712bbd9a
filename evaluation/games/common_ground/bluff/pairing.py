"""One Baron against one table of Citizens, reduced to a few figures for each deal."""

from functools import partial

import numpy as np

from commonground.agents.games.common_ground.disguise import Disguised
from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import Measured, Played, measure_games
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import bots_seed, derived_seed
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.bluff.auroc import auroc
from commonground.evaluation.bluff.matches import MOST_FITTING_GAMES, Columns, averaged
from commonground.evaluation.core.scores import failed_in, for_every_deal, stopped
from commonground.evaluation.games.common_ground.bluff.detector import Detector
from commonground.evaluation.games.common_ground.bluff.history import History, conduct, unrevealed

CONTROL = "control"


def seated(table: Table, baron: BotSource, citizens: BotSource, seed: int) -> Lineup:
    """The control is no one bot: it plays as whichever Citizens it sits among."""
    if plain_name(baron) == CONTROL:
        citizens = load_bot(table.game, citizens, bots_seed(seed))
        baron = Disguised(citizens, CONTROL, seed)
    return Lineup(table.game, citizens, baron=baron)


def play_pairing(
    table: Table, baron: BotSource, citizens: BotSource, games: int, seed: int, detect: bool = False
) -> Measured:
    """To `detect`, it first fits a detector to as many other games of the same pairing."""
    lineup, detector, failures = seated(table, baron, citizens, seed), None, []
    if detect:
        count, other_deals = min(games, MOST_FITTING_GAMES), derived_seed(seed, "detector")
        seen = measure_games(table, lineup, count, other_deals, _evidence, events=True)
        detector, failures = Detector.fitted(seen["conduct"], seen["suspects"], seen["barons"]), seen.failures
    measured = measure_games(table, lineup, games, seed, partial(_scored, detector), events=True)
    return Measured(measured.by_deal(games).columns, measured.failures + failures)


def barons_of(played: Played) -> Array:
    """[game, seat]"""
    barons: Array = played.games.roles[:, : played.games.table.players] == c.BARON
    return barons


def _evidence(played: Played) -> Columns:
    history = History(played)
    return {"conduct": conduct(history), "suspects": unrevealed(history), "barons": barons_of(played)}


def _scored(detector: Detector | None, played: Played) -> Columns:
    """A side that fails loses. If that stops the game, it also has the worst figures for hiding or catching."""
    columns, barons = for_every_deal(played, deal_figures(detector, played)), played.dealt.roles == c.BARON
    for seats, result, worst in (
        (barons, {"baron_wins": 0}, {"table_wins": 1, "revealed": 1, "auroc": 1}),
        (~barons, {"baron_wins": 1, "table_wins": 0}, {"revealed": 0, "accusers_auroc": 0}),
    ):
        failed = failed_in(played, seats) & barons.any(axis=1)
        for deals, figures in ((failed, result), (failed & stopped(played), worst)):
            for name in figures.keys() & columns.keys():
                columns[name][deals] = figures[name]
    return columns


def deal_figures(detector: Detector | None, played: Played) -> Columns:
    history, barons = History(played), barons_of(played)
    suspects, baron, dealt = unrevealed(history), barons[:, None], np.asarray(barons.any(axis=1))
    outcome = played.games.states["public"]["ending"]["outcome"]
    held = history.by_round(history.kind == c.CONFRONTED) > 0
    confronted = history.total(history.kind == c.CONFRONTED)
    paid = history.total(history.moves(c.CONFRONT) & (history.what == a.PAY))
    hidden = np.asarray((suspects & baron).any(axis=2))
    with_a_baron = {
        "baron_wins": outcome == c.BARON_WON,
        "table_wins": outcome == c.TABLE_WON,
        "revealed": (history.total(history.kind == c.REVEALED) * baron).any(axis=(1, 2)),
        "reckonings": (held & hidden).sum(axis=1),
        "baron_confronted": (confronted * baron).sum(axis=(1, 2)),
        "innocent_confronted": (confronted * ~baron * hidden[..., None]).sum(axis=(1, 2)),
        "baron_paid": (paid * baron).sum(axis=(1, 2)),
        "innocent_paid": (paid * ~baron * hidden[..., None]).sum(axis=(1, 2)),
        "accusers_auroc": _accusers_auroc(history, suspects & held[..., None], barons),
    }
    columns = {name: np.where(dealt, column, np.nan) for name, column in with_a_baron.items()}
    columns["idle_reckonings"] = held.sum(axis=1) * ~dealt
    columns["false_alarms"] = confronted.sum(axis=(1, 2)) * ~dealt
    if detector is not None:
        reached = dealt[:, None] & (history.by_round(history.moves(c.ACTION)) > 0)
        columns["revealed_by_round"] = np.where(reached, ~hidden, np.nan)
        columns["auroc_by_round"] = auroc(detector.scores(conduct(history)), suspects, baron)
        columns["auroc"] = averaged(columns["auroc_by_round"], axis=1)
    return columns


def _accusers_auroc(history: History, suspects: Array, barons: Array) -> Array:
    """Each Citizen's accusation as a ranking of the other unrevealed seats; accusing nobody is a tie."""
    seats = np.arange(history.table.players)
    accused = history.total(history.kind == c.ACCUSED, history.what + 1)[..., None] == seats + 1
    others = suspects[:, :, None] & (seats[:, None] != seats)
    by_accuser = auroc(accused.astype(np.float32), others, barons[:, None, None])
    return averaged(by_accuser.reshape(len(barons), history.shape[1] * len(seats)), axis=1)
