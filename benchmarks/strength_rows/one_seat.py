"""A bot in one seat: in place of scripted bots, with search, and with one habit changed."""

from commonground.agents import bot_names, load_bot
from commonground.envs.common_ground.rules.players import SKILLS
from commonground.evaluation.core.estimates import mean
from commonground.evaluation.core.figures import number, percent
from commonground.evaluation.core.panels import members_of
from seat_scores import paired_gain
from strength_rows import GAME, gain, head, in_one_seat, scores, show, written
from strength_rows.habits import HABITS, WithHabit


def scripted(bots: str = "champion", games: int = 4000) -> None:
    """What `bots` gains in a scripted bot's place, with the same deals and `bots` in the other seats."""
    head("in place of", "Baron: points of wins", "one Citizen: reward", "all Citizens: points of table wins")
    places = (("baron", "win", False), ("citizen", "reward", True), ("citizen", "win", False))
    ours = [scores(role, games, bots, **{role: [bots, bots] if alone else bots}) for role, _, alone in places]
    for name in bot_names(GAME):
        if name.startswith(("champion", "search", *SKILLS)):
            continue
        cells = []
        for own, (role, measure, alone) in zip(ours, places, strict=True):
            gain = mean(
                paired_gain(own, scores(role, games, bots, **{role: [name, bots] if alone else name}), measure)
            )
            cells.append(percent(gain, True) if measure == "win" else number(gain, 3, True))
        show(f"`{name}`", *cells)
    show("games", *(len(each["number"]) for each in ours))


def search(bots: str = "champion", games: int = 1000, budgets: str = "8,32,128") -> None:
    """What search adds in one seat, among copies of the bare policy."""
    head("simulations a move", "Baron: points of wins", "one Citizen: reward")
    bare = {role: scores(role, games, bots, **{role: [bots, bots]}) for role in GAME.roles}
    for budget in budgets.split(","):
        baron, citizen = (
            mean(
                paired_gain(
                    scores(role, games, bots, **{role: [f"{bots}@{budget}", bots]}), bare[role], measure
                )
            )
            for role, measure in (("baron", "win"), ("citizen", "reward"))
        )
        show(
            budget,
            f"{percent(baron, True)}, n={baron['games']}",
            f"{number(citizen, 3, True)}, n={citizen['games']}",
        )


def habits(bots: str = "panel", games: int = 8000) -> None:
    """What one Citizen gains by a scripted change of one habit, among unchanged copies of itself."""
    members = [load_bot(GAME, member) for member in members_of(GAME, bots)]
    head(f"reward, {games:,} games", *(bot.name for bot in members))
    # Wrapped alike, so that both sides of a pair draw the same luck.
    unchanged = [in_one_seat("citizen", games, bot, WithHabit(bot, lambda turns: turns)) for bot in members]
    for name, habit in HABITS.items():
        changed = (in_one_seat("citizen", games, bot, WithHabit(bot, habit)) for bot in members)
        show(
            name, *(written("citizen", gain("citizen", *pair)) for pair in zip(changed, unchanged, strict=True))
        )
