import pytest

from commonground.agents import Lineup, play_games
from commonground.agents.llm import RunStopped
from commonground.agents.text_bot import TextBot, move_named, view_as_text
from commonground.envs import common_ground_v0, tragedy_v0
from commonground.envs.registry import find_game

LEGAL = ["pass", "claim 1", "claim 10", "build solar_farm rim", "accuse seat+2 1"]


def first_view(module):
    env = module.env()
    env.reset(seed=1)
    return env.view(env.agent_selection)


@pytest.mark.parametrize(
    ("answer", "move"),
    [
        ("claim 10", "claim 10"),
        ("**Claim 1.**\r\n\r\n", "claim 1"),
        ("I could pass.\nMove: `Build Solar Farm, Rim`\n```", "build solar_farm rim"),
        ('{"action": "accuse seat+2 1"}', "accuse seat+2 1"),
        ("- pass", "pass"),
        ("2. claim 1", "claim 1"),
        ("Final answer: **pass**", "pass"),
        ("**Move:** claim 10", "claim 10"),
        ("The Dial is high. I will build solar_farm rim.", "build solar_farm rim"),
        ("I choose to pass.", "pass"),
        ("My move is pass", "pass"),
        ("Move: build solar_farm rim (better than to pass)", "build solar_farm rim"),
        ("<think>claim 1 or pass?</think>\npass", "pass"),
        ("<move>pass</move>", "pass"),
        (r"Final answer: $\boxed{\text{pass}}$", "pass"),
        (r"So the best move here would be \(\boxed{\textbf{claim } 10}\).", "claim 10"),
        (r"Final Answer: The final answer is $\boxed{claim\ 1}$. I hope it is correct.", "claim 1"),
        ("\\[\n\\boxed{\\text{build solar\\_farm rim}}\n\\]", "build solar_farm rim"),
        (r"Move: $\mathrm{pass}$", "pass"),
        ("<|begin_of_box|>pass<|end_of_box|>", "pass"),
        ("<thinking>claim 1</thinking>\n<answer>\npass\n</answer>", "pass"),
        (r"A claim is not safe, so \boxed{pass}", "pass"),
        (r"I will not play $\boxed{pass}$", None),
        (r"$\boxed{pass}$ or $\boxed{claim 1}$", None),
        (r"$\boxed{pass}$ would lose.", None),
        ("Move: build wind_farm rim (better than to pass)", None),
        ("Not pass.", None),
        ("I will not pass.", None),
        ("Move: anything but pass", None),
        ("claim -1", None),
        ("claim \u22121", None),
        ("claim 1.5", None),
        ("claim 1 0", None),
        ("pass?", None),
        ("Hmm. If I pass, then the others could", None),
        ("One option would be to pass", None),
        ("<think>Let me list them:\npass", None),
        ("The options are\npass,", None),
        ("pass or claim 1", None),
        ("compass", None),
        ("claim 1\nOn second thoughts, I cannot decide.", None),
        ("", None),
    ],
)
def test_the_move_is_read_from_the_last_line(answer, move):
    assert move_named(answer, LEGAL) == move


@pytest.mark.parametrize("module", [common_ground_v0, tragedy_v0])
def test_the_prompt_holds_the_table_and_a_bad_answer_is_asked_again(module):
    view, prompts = first_view(module), []
    answers = iter(["hmm", view["legal"][-1]])
    bot = TextBot(lambda prompt: prompts.append(prompt) or next(answers), "Play well.")
    assert bot.act(view) == view["legal"][-1]
    assert prompts[0].startswith("Play well.\n\n" + view_as_text(view))
    assert view["legal"][0] in view_as_text(view)
    assert "'hmm'" in prompts[1]


def test_a_forced_move_costs_no_call():
    assert TextBot(lambda prompt: 1 / 0).act(first_view(tragedy_v0) | {"legal": ["common"]}) == "common"


def test_a_function_that_never_names_a_move_fails_like_any_bot():
    game, calls = find_game("tragedy"), []
    bot = TextBot(lambda prompt: calls.append(prompt) or "moo", tries=2)
    (failure,) = play_games(game.table(), Lineup(game, bot), 1, 0).failures
    assert "'moo'" in failure.reason
    assert len(calls) == 2


def test_a_function_whose_server_fails_is_waited_for_and_never_charged(monkeypatch):
    monkeypatch.setattr("commonground.agents.patience.WAITS", (0,) * 3)
    table, faults = find_game("tragedy").table(players=1), [ConnectionError()] * 3

    def reply(prompt):
        if faults:
            raise faults.pop()
        return "common"

    assert not play_games(table, Lineup("tragedy", TextBot(reply)), 1, 0).failures
    faults += [type("RateLimitError", (Exception,), {"status_code": 429})()] * 4
    with pytest.raises(RunStopped, match="RateLimitError"):
        play_games(table, Lineup("tragedy", TextBot(reply)), 1, 0)
    faults.append(KeyError())
    assert play_games(table, Lineup("tragedy", TextBot(reply)), 1, 0).failures
