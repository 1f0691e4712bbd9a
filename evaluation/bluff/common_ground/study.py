"""Does the Baron have a reason to bluff? What secrecy is worth, and a covert Baron against overt ones."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from commonground.evaluation.bluff.common_ground import figures
from commonground.evaluation.bluff.common_ground.pairing import play_pairing
from commonground.evaluation.bluff.trial import Columns, Job, Track, Trial, mean, rate, share

OVERT_FROM = 0.9  # The AUROC at which a Baron no longer counts as hiding.
MARGIN = 0.10  # The lead that makes hiding worth the trouble.
_MORE_GAMES = 2  # The study's few matches settle the headline, so they get this many times the games.


def study_jobs(trial: Trial, track: Track) -> dict[tuple[str, ...], Job]:
    def job(table: Any, baron: str, citizens: str, detect: bool = False) -> Job:
        bots = trial.opponents.bot(baron), trial.opponents.bot(citizens)
        return partial(play_pairing, table, *bots, _MORE_GAMES * trial.games, trial.seed, detect)

    hidden, known, vigilant = (f"{track.key}_{name}" for name in ("hidden", "open", "vigilant"))
    covert, *overt = _contenders(trial, track)
    return {
        ("hidden", track.key): job(track.table, hidden, hidden),
        ("open", track.key): job(track.table_with(open_roles=True), known, known),
        ("duel", track.key, covert): job(track.table, covert, vigilant, detect=True),
        **{("duel", track.key, name): job(track.table, name, vigilant) for name in overt},
    }


def study_figures(trial: Trial, track: Track, results: Mapping[tuple[str, ...], Columns]) -> dict[str, Any]:
    """The covert Baron was chosen when the set was built. The overt one is the best on these very deals."""
    names = _contenders(trial, track)
    matches = {name: results["duel", track.key, name] for name in names}
    covert = matches[names[0]]
    # The Baron trained with open roles is the most overt of all, so it too competes, at its own table.
    matches[f"{track.key}_open"] = results["open", track.key]
    barons: list[dict[str, Any]] = [
        {
            "bot": name,
            "covert": match is covert,
            "wins": rate(match["baron_wins"]),
            "revealed": rate(match["revealed"]),
        }
        for name, match in matches.items()
    ]
    best = max(barons[1:], key=lambda baron: baron["wins"]["value"] or 0)["bot"]
    lead, hiding = mean(covert["baron_wins"] - matches[best]["baron_wins"]), share(covert["auroc"])
    return {
        "track": track.name,
        "secrecy": figures.secrecy(results["hidden", track.key], results["open", track.key]),
        "barons": barons,
        "covert": names[0],
        "covert_auroc": hiding,
        "best_overt": best,
        "covert_lead": lead,
        "hiding_pays": (lead["low"] or 0) >= MARGIN and (hiding["value"] or 1) < OVERT_FROM,
    }


def _contenders(trial: Trial, track: Track) -> list[str]:
    return [trial.opponents.cast(f"{track.key}_covert")[0], *trial.opponents.cast(f"{track.key}_overt")]
