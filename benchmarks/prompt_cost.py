"""What a game as the Citizens costs a language model. Run as `python -m benchmarks.prompt_cost`.

The model is a stand-in that plays the champion's moves. Its cache holds every prompt of the game so far.
"""

import json
from bisect import bisect
from collections import Counter
from collections.abc import Mapping
from copy import deepcopy
from os.path import commonprefix
from pathlib import Path
from typing import Any

from commonground.agents import load_bot
from commonground.agents.bot import ByRole
from commonground.agents.llm import language_models
from commonground.agents.llm.prompt import SHORT_PROMPT, tokens_in
from commonground.agents.llm.server import Messages, Reply
from commonground.agents.serving.session import Session
from commonground.envs import find_game

GAMES = 20
ONE_AT_A_TIME = Path(__file__).parents[1] / "tests" / "samples" / "prompt_v1.jinja"
_REASONING = (
    "The Dial is still too high, so I weigh what this costs me against what it does for the table. " * 2
)
_STANDING = ["always join", "never support", "always recruit"]
_TABLE = find_game("common-ground").table(talk=True)


class StandIn:
    def __init__(self, seed: int, plans: bool, stands: bool) -> None:
        self.champion, self.plans, self.stands = load_bot(_TABLE.game, "champion", seed), plans, stands
        self.session = Session.dealt(_TABLE, 0, self.champion, None, seed)
        self.spent, self._prompts = Counter[str](), [""]

    def complete(self, messages: Messages, schema: Mapping[str, Any]) -> Reply:
        prompt = "\n".join(f"{each['role']}\n{each['content']}" for each in messages)
        place = bisect(self._prompts, prompt)  # Its neighbours in sorted order share the most with it.
        near = self._prompts[place - 1 : place + 1]
        cached = max(len(commonprefix([prompt, each])) for each in near)  # noqa: RUF071 (not paths)
        self._prompts.insert(place, prompt)
        self.spent.update(calls=1, tokens=tokens_in(prompt), uncached=tokens_in(prompt[cached:]))
        env, keys = self.session.env, schema["properties"]
        move = self.champion.act(env.view(env.agent_selection))
        then = self._next_after(move) if self.plans and "then" in keys else []
        standing = _STANDING * (self.stands and len(messages) == 2)
        return Reply(json.dumps({"reasoning": _REASONING, "move": move, "then": then, "standing": standing}))

    def _next_after(self, move: str) -> list[str]:
        """What the champion would do next, in one way that things could go until then."""
        env = deepcopy(self.session.env)
        agent, now = env.agent_selection, env.view(env.agent_selection)
        phase = {"pledge": "vote", "suspect": "accuse"}.get(now["phase"], "action")
        env.step(move)
        while (view := env.view(env.agent_selection))["legal"] and view["round"] == now["round"]:
            move = self.champion.act(view)
            if (env.agent_selection, view["phase"]) == (agent, phase):
                return [move]
            env.step(move)
        return []


def cost(games: int, plans: bool = False, stands: bool = False, **settings: Any) -> dict[str, float]:
    """For a game, on average."""
    spent = Counter[str]()
    for seed in range(games):
        model = StandIn(seed, plans, stands)
        with language_models(servers={"m": model}, concurrency=1, **settings) as calls:
            model.session.bot = ByRole(_TABLE.game, "both", [load_bot(_TABLE.game, "llm:m"), model.champion])
            model.session.people.clear()
            model.session.let_the_bots_play()
        spent += model.spent + Counter(moves=calls.spent["m"]["decisions"])
    return {name: spent[name] / games for name in ("moves", "calls", "tokens", "uncached")}


if __name__ == "__main__":
    cases: dict[str, dict[str, Any]] = {
        "a template with no chat": {"prompt": ONE_AT_A_TIME},
        "ours, nothing given ahead": {},
        "with plans": {"plans": True},
        "and standing answers": {"plans": True, "stands": True},
        "the same in 4,000 tokens": {"plans": True, "stands": True, "max_prompt_tokens": SHORT_PROMPT},
        "the same in 8,000": {"plans": True, "stands": True, "max_prompt_tokens": 8000},
        "the same in 32,000": {"plans": True, "stands": True, "max_prompt_tokens": 32_000},
    }
    print(f"{'':28}{'moves':>8}{'calls':>8}{'tokens':>12}{'uncached':>12}")
    for name, case in cases.items():
        print("{:28}{:8.0f}{:8.0f}{:12,.0f}{:12,.0f}".format(name, *cost(GAMES, **case).values()))
