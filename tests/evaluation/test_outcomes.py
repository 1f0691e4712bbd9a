"""The vectorised outcomes agree with plain counts of the same games."""

import numpy as np
import pytest

from commonground.agents import Lineup, play_games
from commonground.envs.common_ground import constants as cg
from commonground.envs.core.errors import InputError
from commonground.envs.registry import find_game
from commonground.envs.tragedy import constants as c
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.metrics import entries_of
from commonground.evaluation.what_if.outcomes import with_those_named
from tests.envs.common_ground.scene import PINNED


def totals(played):
    entries = entries_of(played.games.table, metrics_of(played.games.table))
    sums = {name: (metric.column(played).sum(axis=0), slot) for name, (metric, slot, _) in entries.items()}
    return {name: (each if slot is None else each[slot]).tolist() for name, (each, slot) in sums.items()}


def rounds_of(played, row):
    """Each round's shown cards, as (seat, cows, pasture) in turn order."""
    rounds = {}
    for event in played.events[(played.event_rows == row) & (played.events["kind"] == c.SHOWN)]:
        rounds.setdefault(int(event["round_number"]), []).append(
            (event["seat"], event["what"], event["amount"])
        )
    return list(rounds.values())


@pytest.mark.parametrize(("limit", "room_at_first"), [("game", 45), ("round", 15)])
def test_tragedy_outcomes_match_a_recount(limit, room_at_first):
    table = find_game("tragedy").table(players=3, limit=limit)
    played = play_games(table, Lineup("tragedy", "random"), 60, 1, events=True)
    busts = tense = lean = late_turns = 0
    for row in range(60):
        room, cows = room_at_first, np.zeros(3)
        for cards in rounds_of(played, row):
            leaders = cows == cows.max()
            added = sum(number for _, number, pasture in cards if pasture == c.COMMON)
            bust, decisive = added > room, False
            for seat, number, pasture in cards:
                others = added - number * (pasture == c.COMMON)
                decisive |= 0 < others <= room < others + number
                cows[seat] += 0 if bust and pasture == c.COMMON else number
            busts, tense, lean = busts + bust, tense + decisive, lean + cards[0][2] - cards[-1][2]
            room -= added * (limit == "game" and not bust)
        late_turns += not (leaders & (cows == cows.max())).any()
    found = totals(played)
    assert min(busts, tense, late_turns) > 0
    assert [found[name] for name in ("busts", "tense_rounds", "early_lean")] == [
        [n, 420] for n in (busts, tense, lean)
    ]
    assert found["late_turn"] == [late_turns, 60]
    scores = np.sort([result["scores"] for result in played.results()])
    assert found["score"] == pytest.approx([scores.mean() * 60, 60])
    assert found["margin"] == [(scores[:, -1] - scores[:, -2]).sum(), 60]


def test_a_solo_game_has_no_outcome_that_needs_a_rival():
    table = find_game("tragedy").table(players=1, talk=True)
    found = totals(play_games(table, Lineup("tragedy", "random"), 20, 1, events=True))
    without = {name for name, (_, chances) in found.items() if not chances}
    assert without == {"early_lean", "margin", "late_turn", "starter_wins", "ties"}
    assert found["common_use"][1] == 20 * 7


def test_common_ground_outcomes_match_the_results():
    table = find_game("common-ground").table(PINNED)
    played = play_games(table, Lineup("common-ground", "cooperator"), 80, 1, events=True)
    results, found = played.results(), totals(played)
    endings = [result["outcome"] for result in results]
    assert found["table_wins"] == [endings.count("table"), 80]
    assert found["baron_wins"] == [
        endings.count("baron"),
        sum("baron" in result["roles"] for result in results),
    ]
    assert found["final_ppm"] == [sum(result["ppm"] for result in results), 80]
    assert found["agendas_completed"] == np.sum([found[f"agenda.{key}"] for key in cg.AGENDAS], axis=0).tolist()
    clean = [key for key, asset in table.ruleset.assets.items() if asset.heat == "clean"]
    tallied = played.games.states["public"]["seats"]["conduct"][..., cg.CLEAN_ACQUIRED].sum()
    assert sum(found[f"asset.{key}"][0] for key in clean) == tallied > 0


@pytest.mark.parametrize("game", ["common-ground", "tragedy"])
def test_the_moves_that_are_kept_are_those_that_were_made(game):
    made = []

    def note(_, turns, actions):
        made.extend(zip(turns.games, turns.seats, actions, strict=True))

    table = find_game(game).table(talk=True)
    played = play_games(table, Lineup(game, "random"), 5, 1, events=True, watch=note)
    assert sorted(zip(*played.moves, strict=True)) == sorted(made)


def test_outcomes_are_found_however_they_are_spelled():
    table = find_game("common-ground").table()
    assert [each.name for each in with_those_named(table, [" Baron-Wins", "Last Voter"], ())] == ["last_voter"]
    with pytest.raises(InputError, match="Did you mean 'baron_wins'"):
        with_those_named(table, "baron_win", ())
