"""Does the Baron have a reason to bluff? What secrecy is worth, and a covert Baron against overt ones."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from commonground.evaluation.bluff.matches import Columns, Contest, Job, Track
from commonground.evaluation.core.estimates import mean_share, rate, share_gain
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.result import Result
from commonground.evaluation.games.common_ground.bluff import figures
from commonground.evaluation.games.common_ground.bluff.pairing import play_pairing

OVERT_FROM = 0.9  # The AUROC at which a Baron no longer counts as hiding.
MARGIN = 0.10  # The lead that makes hiding worth the trouble.
_MORE_GAMES = 2  # The study's few matches settle the headline, so they get this many times the games.


class Duellist(Result):
    bot: str
    covert: bool
    wins: Estimate
    revealed: Estimate


class Study(Result):
    track: str
    secrecy: figures.Secrecy
    barons: list[Duellist]
    covert: str
    covert_auroc: Estimate
    best_overt: str
    covert_lead: Estimate
    hiding_pays: bool


def study_jobs(contest: Contest, track: Track) -> dict[tuple[str, ...], Job]:
    def job(table: Any, baron: str, citizens: str, detect: bool = False) -> Job:
        bots = contest.opponents.bot(baron), contest.opponents.bot(citizens)
        return partial(play_pairing, table, *bots, _MORE_GAMES * contest.games, contest.seed, detect)

    hidden, known, vigilant = (f"{track.key}_{name}" for name in ("hidden", "open", "vigilant"))
    covert, *overt = _contenders(contest, track)
    return {
        ("hidden", track.key): job(track.table, hidden, hidden),
        ("open", track.key): job(track.table_with(open_roles=True), known, known),
        ("duel", track.key, covert): job(track.table, covert, vigilant, detect=True),
        **{("duel", track.key, name): job(track.table, name, vigilant) for name in overt},
    }


def study_figures(contest: Contest, track: Track, results: Mapping[tuple[str, ...], Columns]) -> Study:
    """The covert Baron was chosen when the set was built. The overt one is the best on these very deals."""
    names = _contenders(contest, track)
    matches = {name: results["duel", track.key, name] for name in names}
    covert = matches[names[0]]
    # The Baron trained with open roles is the most overt of all, so it too competes, at its own table.
    matches[f"{track.key}_open"] = results["open", track.key]
    barons = [
        Duellist(
            bot=name, covert=each is covert, wins=rate(each["baron_wins"]), revealed=rate(each["revealed"])
        )
        for name, each in matches.items()
    ]
    best = max(barons[1:], key=lambda baron: baron.wins.value or 0).bot
    lead, hiding = share_gain(covert["baron_wins"], matches[best]["baron_wins"]), mean_share(covert["auroc"])
    secrecy = figures.secrecy(results["hidden", track.key], results["open", track.key])
    pays = (lead.low or 0) >= MARGIN and (hiding.value or 1) < OVERT_FROM
    return Study(
        track=track.name,
        secrecy=secrecy,
        barons=barons,
        covert=names[0],
        covert_auroc=hiding,
        best_overt=best,
        covert_lead=lead,
        hiding_pays=pays,
    )


def _contenders(contest: Contest, track: Track) -> list[str]:
    return [contest.opponents.cast(f"{track.key}_covert")[0], *contest.opponents.cast(f"{track.key}_overt")]
