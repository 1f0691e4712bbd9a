"""The match runner, and outsiders' bots in it."""

import numpy as np
import pytest

from commonground.agents import Lineup, match, play_games
from commonground.envs import InputError, replay
from commonground.envs.registry import find_game
from tests.agents.stand_ins import LastLegal
from tests.envs.tables import every_game, is_over, started, table_of

TRAGEDY = find_game("tragedy")


def random_match(game, games, seed=0, **more):
    return play_games(table_of(game), Lineup(game, "random"), games, seed, **more)


@every_game
def test_a_game_depends_on_the_seed_and_its_number_but_not_on_the_others_played_with_it(game):
    whole, part = random_match(game, 12), random_match(game, 3, first=7)
    assert (part.numbers.tolist(), part.results()) == ([7, 8, 9], whole.results()[7:10])
    assert random_match(game, 12, seed=1).results() != whole.results()


def test_a_seed_deals_the_same_games_whoever_plays():
    game = find_game("common-ground")
    deals = [
        [
            (result["roles"], result["agendas"])
            for result in play_games(table_of(game), Lineup(game, name), 20, 0).results()
        ]
        for name in ("random", "idle")
    ]
    assert deals[0] == deals[1]


@every_game
def test_a_match_gives_the_results_and_events_of_the_environment(game):
    table, bot = table_of(game, talk=True), LastLegal()
    played = play_games(table, Lineup(game, bot), 2, seed=5, events=True)
    for row, seed in enumerate(played.seeds):
        env = started(table, int(seed))
        while not is_over(env):
            env.step(bot.act(env.view(env.agent_selection)))
        events = [
            event for event in played.events[played.event_rows == row] if not event.secret or event.seat == 0
        ]
        assert played.results()[row] == env.result()
        assert [game.describe_event(table, event) for event in events] == env.history("player_0")


@pytest.mark.parametrize("games", [0, -1, 2.5, match.MAX_GAMES + 1])
def test_a_count_past_the_limits_is_refused(games):
    with pytest.raises(InputError, match="A match has 1 to 10,000,000 games"):
        random_match(TRAGEDY, games)


@every_game
def test_measuring_in_chunks_changes_no_figure(game):
    def rewards(played):
        return {"rewards": played.games.rewards, "chunks": [len(played.games)]}

    measured = match.play_match(match.Match(table_of(game), Lineup(game, "random"), 20, 0, rewards, chunk=8))
    assert (measured["number"].tolist(), measured["chunks"].tolist()) == (list(range(20)), [8, 8, 4])
    assert np.array_equal(measured["rewards"], random_match(game, 20).games.rewards)


class AfraidOfTens:
    """Misbehaves when it draws a ten from round 5 on as seat 0 or 1."""

    def __init__(self, misbehave):
        self.misbehave = misbehave

    def act(self, view):
        afraid = view["card"] == 10 and view["round"] >= 5 and view["seat"] < 2
        return self.misbehave() if afraid else "common"


@pytest.mark.parametrize(
    ("misbehave", "reason"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError: division by zero"),
        (lambda: "run", "answered 'run', which is not a legal move"),
        (lambda: "claim 3", "answered 'claim 3', which is not a legal move"),
        (lambda: 1, "answered 1, which is not a legal move"),
        (lambda: ["common"], "answered ['common'], which is not a legal move"),
    ],
)
def test_an_outsiders_mistake_is_reported_with_a_replay_and_loses_no_finished_game(misbehave, reason):
    table = table_of(TRAGEDY)
    played = play_games(table, Lineup(TRAGEDY, AfraidOfTens(misbehave)), 20, 0, first=100, events=True)
    sound = play_games(table, Lineup(TRAGEDY, LastLegal()), 20, 0, first=100, events=True)
    assert 5 < len(played.failures) < 20
    assert sorted([*played.numbers, *(failure.number for failure in played.failures)]) == list(range(100, 120))
    assert played.results() == [sound.results()[number - 100] for number in played.numbers]
    last = played.events[played.event_rows == len(played.numbers) - 1]
    assert last.tolist() == sound.events[sound.event_rows == played.numbers[-1] - 100].tolist()
    assert {(failure.bot, failure.reason) for failure in played.failures} == {("AfraidOfTens", reason)}
    detailed = [failure for failure in played.failures if failure.record]
    assert len(detailed) == 5
    for failure in detailed:
        env = replay(failure.record)
        assert env.view(env.agent_selection) == failure.view


def test_a_bot_that_always_fails_leaves_an_empty_match():
    class Broken:
        def act(self, view):
            raise KeyError("ppm")

    played = play_games(table_of(TRAGEDY), Lineup(TRAGEDY, Broken()), 3, 0, events=True)
    assert (played.results(), len(played.events), len(played.failures)) == ([], 0, 3)


def test_an_outsider_that_edits_its_view_changes_nothing():
    class Vandal:
        def act(self, view):
            move = view["legal"].pop()
            view["seats"].clear()
            view["options"]["players"] = 1
            return move

    vandal, plain = (
        play_games(table_of(TRAGEDY), Lineup(TRAGEDY, bot), 3, 0) for bot in (Vandal(), LastLegal())
    )
    assert vandal.results() == plain.results()


def test_an_interrupt_inside_an_outsider_stops_the_match():
    class Interrupted:
        def act(self, view):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_games(table_of(TRAGEDY), Lineup(TRAGEDY, Interrupted()), 3, 0)
