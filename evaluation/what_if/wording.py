"""Results in plain words and tables, for the terminal and the report alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.envs.registry import find_game
from commonground.evaluation.report import Finding, Grid
from commonground.evaluation.statistics import Estimate, number, percent
from commonground.evaluation.what_if.values import label, written

Document = Mapping[str, Any]

_VERDICTS = {"clear": "clear", "possible": "possible", "none": "-"}
_MOST_DIFFERENCES_NAMED = 12
_MOST_TRIALS_SHOWN = 20


def figure(outcome: Document, estimate: Estimate, signed: bool = False) -> str:
    digits = 3 if outcome["tolerance"] < 0.1 else 2 if outcome["tolerance"] < 2 else 1
    return percent(estimate, signed) if outcome["share"] else number(estimate, digits, signed)


def bare(outcome: Document, value: float | None) -> str:
    return figure(outcome, Estimate(value=value, low=None, high=None, games=0))


def best_stage(document: Document) -> str:
    return "adapted" if document["basis"]["decisions"] else "frozen"


def title_of(document: Document, kind: str) -> str:
    return f"{find_game(document['basis']['game']).title}: {kind}"


def basis_sentences(document: Document) -> list[str]:
    basis = document["basis"]
    if basis["decisions"]:
        bots = (
            f"Adapted figures come from {basis['repeats']} separate fine-tunes of '{basis['bots']}', "
            f"{basis['decisions']:,} decisions each, and their 95% intervals include the spread among those."
        )
    else:
        bots = (
            f"The bots ('{basis['bots']}') were frozen: they did not adapt, so players who have learned the "
            "change may do otherwise. Intervals are 95%."
        )
    sentences = [
        f"Each figure rests on {basis['games']:,} games with seed {basis['seed']}. {bots}",
        f"Starting options: {label(basis['options'])}. Ruleset {basis['ruleset']}.",
    ]
    if basis["bots_trained_on"] not in (None, basis["ruleset"]):
        sentences.append("The bots were first trained on another ruleset than this starting one.")
    if basis["failed_games"]:
        sentences.append(f"A bot failed in {basis['failed_games']:,} games, which are left out.")
    return sentences


def variant_sentences(subject: str, is_variant: bool) -> list[str]:
    return [f"{subject} a variant of the game: it changes a printed value or a card."] * is_variant


def changes_in_words(differences: Sequence[Document]) -> str:
    named = [f"{each['key']} from {written(each['a'])} to {written(each['b'])}" for each in differences]
    rest = len(named) - _MOST_DIFFERENCES_NAMED
    return "; ".join(named[:_MOST_DIFFERENCES_NAMED]) + (f"; and {rest} more" if rest > 0 else "")


def contrast_grid(title: str, outcomes: Document, stages: Document, sides: tuple[str, str]) -> Grid:
    """`stages` has "frozen" and "adapted". The sides' own figures are the adapted ones, if there are any."""
    measured = {stage: stages[stage] for stage in ("frozen", "adapted") if stages[stage]}
    last = list(measured.values())[-1]
    rows = [
        [
            name,
            *(figure(outcome, last[name][side]) for side in "ab"),
            *(figure(outcome, each[name]["difference"], signed=True) for each in measured.values()),
            _VERDICTS[last[name]["verdict"]],
        ]
        for name, outcome in outcomes.items()
        if last[name]["a"]["games"] or last[name]["b"]["games"]
    ]
    header = ["outcome", *sides, *(f"{stage} change" for stage in measured), "evidence"]
    note = "Shares change in points. A clear change stands after allowing for the number of comparisons."
    return Grid(title, header, rows, note)


def by_headline(outcomes: Document, headline: bool) -> Document:
    return {name: outcome for name, outcome in outcomes.items() if outcome["headline"] == headline}


def comparison_summary(document: Document) -> list[str]:
    differences = document["differences"]
    sentences = [f"B changes {changes_in_words(differences)}." if differences else "A and B are the same game."]
    for side in "ab":
        sentences += variant_sentences(f"{side.upper()} is", document[side]["variant"])
    if not comparison_findings(document):
        sentences.append(
            "No outcome shows a clear change. The intervals say how large a change could have hidden."
        )
    return sentences


def comparison_findings(document: Document) -> list[Finding]:
    """The clear changes: headline outcomes first, and the largest first."""
    stage, outcomes = best_stage(document), document["outcomes"]
    figures = {name: row for name, row in document[stage].items() if row["verdict"] == "clear"}

    def rank(name: str) -> tuple[bool, float]:
        return not outcomes[name]["headline"], -abs(figures[name]["difference"]["value"]) / outcomes[name][
            "tolerance"
        ]

    findings = []
    for name in sorted(figures, key=rank):
        outcome, row = outcomes[name], figures[name]
        way = "up" if row["difference"]["value"] > 0 else "down"
        before, after = (bare(outcome, row[side]["value"]) for side in "ab")
        claim = f"{outcome['meaning']}: {way} from {before} to {after}."
        findings.append(Finding(claim, _evidence(outcome, document, name, stage), tag=name))
    return findings


def _evidence(outcome: Document, stages: Document, name: str, stage: str) -> str:
    change = stages[stage][name]["difference"]
    size = figure(outcome, change, True) + " points" * outcome["share"]
    words = f"The change with {stage} bots is {size}, over {change['games']:,} games."
    frozen = figure(outcome, stages["frozen"][name]["difference"], True)
    return words + (f" Frozen bots gave {frozen}." if stage == "adapted" else "")


def restriction_summary(document: Document) -> list[str]:
    others = "It and the free seat are fine-tuned alike; the other seats stay frozen."
    return [
        f"One {document['role']} does without each of these in turn. It is compared with the same seat left "
        f"free, on the same deals. {others if document['basis']['decisions'] else ''}".strip(),
        *variant_sentences("The ruleset is", document["variant"]),
    ]


def restriction_findings(document: Document) -> list[Finding]:
    """One for each restriction, the costliest first, judged by what the seat plays for."""
    stage, (name, outcome) = best_stage(document), next(iter(document["outcomes"].items()))
    findings = []
    for row in sorted(document["restrictions"], key=lambda row: row[stage][name]["difference"]["value"] or 0):
        result, uses = row[stage][name], row[stage]["uses"]
        effect = "hurts" if (result["difference"]["value"] or 0) < 0 else "helps"
        effects = {"clear": effect, "possible": f"possibly {effect}", "none": "shows no clear cost to"}
        before, after = (bare(outcome, result[side]["value"]) for side in "ab")
        evidence = (
            f"{outcome['meaning']} goes from {before} to {after}. {_evidence(outcome, row, name, stage)} "
            f"The free seat makes {uses['a']['value'] or 0:.2f} such moves a game."
        )
        forced = "Where nothing else was legal, the seat still made such a move." if uses["b"]["value"] else ""
        claim = f"Doing without {row['forbid']} {effects[result['verdict']]} a {document['role']}."
        findings.append(Finding(claim, evidence, forced))
    return findings


def restriction_grids(document: Document) -> list[Grid]:
    return [
        contrast_grid(f"Without {row['forbid']}", document["outcomes"], row, ("free", "restricted"))
        for row in document["restrictions"]
    ]


def sweep_summary(document: Document) -> list[str]:
    cells = document["cells"]
    variants = sum(cell["variant"] for cell in cells)
    return [
        f"{len(cells)} settings of {' and '.join(document['vary'])}, on the same deals.",
        *variant_sentences(f"Each of {variants} of them is", variants > 0),
    ]


def sweep_names(document: Document, names: Sequence[str]) -> list[str]:
    """Those of the outcomes that some game had."""
    return [name for name in names if any(cell["figures"][name]["games"] for cell in document["cells"])]


def sweep_grids(document: Document, names: Sequence[str], across: int = 4) -> list[Grid]:
    """A row for each cell, and a few outcomes to a table."""
    names, outcomes = sweep_names(document, names), document["outcomes"]
    return [
        Grid(
            ", ".join(some),
            [*document["vary"], *some],
            [
                [
                    *map(written, cell["values"].values()),
                    *(figure(outcomes[n], cell["figures"][n]) for n in some),
                ]
                for cell in document["cells"]
            ],
        )
        for some in (names[first : first + across] for first in range(0, len(names), across))
    ]


def tuning_summary(document: Document) -> list[str]:
    changes = changes_in_words(document["differences"])
    sentences = [
        f"The best of {len(document['trials'])} settings tried is {label(document['values'])}. "
        + (f"It changes {changes}." if changes else "It changes nothing."),
        *variant_sentences("The result is", document["variant"]),
    ]
    if options := {key: value for key, value in document["values"].items() if key in document["options"]}:
        sentences.append(f"A ruleset holds no options, so set {label(options)} when you play.")
    return sentences


def tuning_findings(document: Document) -> list[Finding]:
    words = {
        "met": ("meets the target", ""),
        "near": (
            "is near the target",
            "Its interval reaches past the target. More games or repeats narrow it.",
        ),
        "missed": ("misses the target", "Widen the ranges, vary another value, or allow more trials."),
        "best found": ("is the best found", ""),
    }
    findings = []
    for target in document["targets"]:
        outcome, aim, (verdict, advice) = (
            document["outcomes"][target["outcome"]],
            target["aim"],
            words[target["verdict"]],
        )
        wanted = aim if isinstance(aim, str) else " to ".join(bare(outcome, end) for end in aim)
        claim = f"{outcome['meaning']}: {bare(outcome, target['figure']['value'])} {verdict} ({wanted})."
        evidence = (
            f"{figure(outcome, target['figure'])} over {target['figure']['games']:,} games, on seeds that the "
            "search never saw."
        )
        findings.append(Finding(claim, evidence, advice, tag=target["outcome"]))
    return findings


def tuning_grids(document: Document) -> list[Grid]:
    outcomes, names = document["outcomes"], [target["outcome"] for target in document["targets"]]
    confirmed = [
        [name, outcome["meaning"], figure(outcome, document["confirmed"][name])]
        for name, outcome in outcomes.items()
        if (outcome["headline"] or name in names) and document["confirmed"][name]["games"]
    ]
    trials = [
        [*map(written, trial["values"].values()), *(bare(outcomes[n], trial["reached"][n]) for n in names)]
        for trial in sorted(document["trials"], key=lambda trial: trial["loss"])[:_MOST_TRIALS_SHOWN]
    ]
    rough = "Each is one small trial, and the best of many flatters itself. Trust the confirmed figures."
    return [
        Grid("The winner, confirmed on fresh seeds", ["outcome", "meaning", "figure"], confirmed),
        Grid("The search's best trials", [*document["vary"], *names], trials, rough),
    ]
