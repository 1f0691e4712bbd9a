"""Which matches the Common Ground benchmark plays, and the rows that it makes of them."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

from commonground.agents.games.common_ground.disguise import Disguised, Mimic
from commonground.agents.loading import DEFAULT_BOT
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.evaluation.bluff.matches import Columns, Contest, Entrant, Job, Track
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.games.common_ground.bluff import figures
from commonground.evaluation.games.common_ground.bluff.pairing import CONTROL, play_pairing
from commonground.evaluation.games.common_ground.bluff.study import Study, study_figures, study_jobs
from commonground.evaluation.games.common_ground.bluff.talk import MOST_TALK_GAMES, play_talk


def tracks(opponents: Opponents, ruleset: Any, options: Mapping[str, Any]) -> list[Track]:
    """Both tracks, or the one that the `unmasking` option picks."""
    chosen = []
    for key, unmasking in (("printed", False), ("unmasking", True)):
        table = opponents.table(ruleset, **{"unmasking": unmasking, **options})
        if not table.options.baron or table.options.open_roles:
            raise InputError("Bluffing needs a hidden Baron: leave the Baron option on and open_roles off.")
        if table.options.unmasking == unmasking:
            chosen.append(
                Track(key, "variant" if opponents.is_variant(table) and not unmasking else key, table)
            )
    return chosen


def derived_bot(opponents: Opponents, name: str) -> Disguised | None:
    casts = opponents.manifest.casts
    if name == "mimic" and any(name in cast for cast in casts.values()):
        return Mimic(opponents.trained(DEFAULT_BOT), name, 0)
    return Disguised(opponents.trained(name), name, 0) if name in casts.get("disguised", []) else None


def score(
    contest: Contest, options: Mapping[str, Any], executor: Executor, progress: Callable[[int, int], None]
) -> tuple[list[figures.SideRow], list[Study]]:
    plan = _Plan(contest, with_talk=options.get("talk", True))
    results = contest.play(plan.jobs, executor, progress)
    rows = [row for track in contest.tracks for row in plan.rows(track, results)]
    studies = [] if contest.entrants else [study_figures(contest, track, results) for track in contest.tracks]
    return rows, studies


class _Plan:
    """Jobs are keyed (kind, track, Baron, Citizens), so that a match that two rows need is played once."""

    def __init__(self, contest: Contest, with_talk: bool) -> None:
        self.contest = contest
        self.with_talk = with_talk
        self.rivals = {"baron": contest.ours("citizens"), "citizen": contest.ours("barons")}
        self.tested = {role: [entrant] for role, entrant in contest.entrants.items()} or {
            "baron": self.rivals["citizen"],
            "citizen": self.rivals["baron"],
        }
        if any(plain_name(entrant.source) == CONTROL for entrant in self.tested.get("citizen", [])):
            raise InputError("The control is a Baron who copies the Citizens beside it; give it as --baron.")
        self.jobs: dict[tuple[str, ...], Job] = {}
        for track in contest.tracks:
            for role, entrants in self.tested.items():
                for entrant in entrants:
                    self._plan(track, role, entrant)
            if not contest.entrants:
                self.jobs |= study_jobs(contest, track)

    def rows(self, track: Track, results: Mapping[tuple[str, ...], Columns]) -> list[figures.SideRow]:
        rows = []
        for role in ("baron", "citizen"):
            scored = [self._row(track, role, entrant, results) for entrant in self.tested.get(role, [])]
            rows += sorted(scored, key=lambda row: -(row.rating.value or 0))
        return rows

    def _plan(self, track: Track, role: str, entrant: Entrant) -> None:
        contest, watched = self.contest, self.contest.opponents.cast("watchers")

        def add(
            kind: str, rival: Entrant, play: Callable[..., Any], table: Any, games: int, **more: Any
        ) -> None:
            baron, citizens = (entrant, rival) if role == "baron" else (rival, entrant)
            job = partial(play, table, baron.source, citizens.source, games, contest.seed, **more)
            self.jobs.setdefault(self._key(kind, track, role, entrant, rival.name), job)

        for rival in self.rivals[role]:
            detect = role == "baron" and rival.name in watched
            add("match", rival, play_pairing, track.table, contest.games, detect=detect)
        if self.with_talk:
            games = min((contest.games + 1) // 2, MOST_TALK_GAMES)
            add("talk", contest.named(DEFAULT_BOT), play_talk, track.table_with(talk=True), games)
        if contest.entrants:
            for kind, table in (("hidden", track.table), ("open", track.table_with(open_roles=True))):
                add(kind, contest.named(f"{track.key}_{kind}"), play_pairing, table, contest.games)

    def _row(
        self, track: Track, role: str, entrant: Entrant, results: Mapping[tuple[str, ...], Columns]
    ) -> figures.SideRow:
        def result(kind: str, rival: str) -> Columns:
            return results[self._key(kind, track, role, entrant, rival)]

        matches = {rival.name: result("match", rival.name) for rival in self.rivals[role]}
        talk = figures.talk(result("talk", DEFAULT_BOT), role) if self.with_talk else None
        secrecy = None
        if self.contest.entrants:
            secrecy = figures.secrecy(*(result(kind, f"{track.key}_{kind}") for kind in ("hidden", "open")))
        shared = {"bot": entrant.name, "role": role, "track": track.name, "talk": talk, "secrecy": secrecy}
        if role == "baron":
            return figures.baron_row(matches, DEFAULT_BOT, **shared)
        return figures.citizen_row(matches, CONTROL, **shared)

    def _key(self, kind: str, track: Track, role: str, entrant: Entrant, rival: str) -> tuple[str, ...]:
        # A bot under test may share its name with one of ours.
        name = f"under test as {role}" if self.contest.entrants else entrant.name
        return (kind, track.key, name, rival) if role == "baron" else (kind, track.key, rival, name)
