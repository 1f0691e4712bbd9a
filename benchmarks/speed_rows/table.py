"""The measured figures as Markdown."""

from collections.abc import Iterator, Mapping

from speed_rows.batches import GAMES, THREADED_GAMES
from speed_rows.footprint import SIZES
from speed_rows.timing import RECIPE_ENVS

Figures = Mapping[str, Mapping[str, float]]
WAYS = ("replayed", "picked")
OURS = {"common_ground": "Common Ground", "tragedy": "Tragedy"}
PEERS = {
    "tic_tac_toe": "PettingZoo tic-tac-toe",
    "bare_tic_tac_toe": "PettingZoo tic-tac-toe without its wrappers",
    "hanabi": "OpenSpiel Hanabi, 4 players",
    "leduc": "Pgx Leduc poker",
}


def rate(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}"


def grid(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows])


def recipe(count: int) -> str:
    return "the tutorial's recipe" if count == 1 else f"the recipe on {count} environments"


def ratio_row(path: str, ratios: list[list[float]]) -> list[str]:
    """`ratios` has a list for each game."""
    cells = [
        " / ".join(f"{ratio:.{0 if ratio >= 100 else 1 if ratio >= 3 else 2}f}x" for ratio in each)
        for each in ratios
    ]
    return [path, *cells]


def against(ours: Mapping[str, float], theirs: Mapping[str, float], peer: str) -> list[list[float]]:
    return [[ours[f"{game}.{way}"] / theirs[f"{peer}.{way}"] for way in WAYS] for game in OURS]


def ratios(figures: Figures) -> Iterator[list[str]]:
    if aec := figures.get("aec"):
        yield ratio_row("AEC loop against tic-tac-toe", against(aec, aec, "tic_tac_toe"))
        yield ratio_row("AEC loop against Hanabi", against(aec, aec, "hanabi"))
        parallel = {key.replace(".parallel", ""): value for key, value in aec.items() if ".parallel" in key}
        yield ratio_row("Parallel loop against tic-tac-toe", against(parallel, aec, "tic_tac_toe"))
    if batch := figures.get("batch"):
        if aec:
            yield ratio_row(f"batch of {GAMES:,} against tic-tac-toe", against(batch, aec, "tic_tac_toe"))
        yield ratio_row(f"batch of {GAMES:,} against Leduc", against(batch, batch, "leduc"))
    if threads := figures.get("threads"):
        for size in THREADED_GAMES:
            gains = [[threads[f"{game}.{size}.2"] / threads[f"{game}.{size}.1"]] for game in OURS]
            yield ratio_row(f"batch of {size:,}, two threads against one", gains)
        yield ["games on two threads", *["identical" if threads["identical"] else "differ"] * 2]
    if policies := figures.get("policies"):
        times = [[policies[f"{game}.ours"] / policies[f"{game}.theirs"]] for game in OURS]
        yield ratio_row("time of a torch module through `act_batch`, against our network's", times)
    if training := figures.get("training"):
        for count in RECIPE_ENVS:
            gains = [[training[f"{game}.ours"] / training[f"{game}.recipe.{count}"]] for game in OURS]
            yield ratio_row(f"training against {recipe(count)}", gains)
    if memory := figures.get("memory"):
        yield ["state of a game", *(f"{memory[f'{game}.state']:,} B" for game in OURS)]
        for name, unit in (("time", "nanoseconds"), ("memory", "bytes")):
            growth = [
                [memory[f"{game}.{SIZES[-1]}.{unit}"] / memory[f"{game}.{SIZES[0]}.{unit}"]] for game in OURS
            ]
            yield ratio_row(f"{name} a game, {SIZES[-1]:,} games against {SIZES[0]:,}", growth)
    if start := figures.get("start"):
        yield ["new process to first step", *(f"{start[game]:.2f} s" for game in OURS)]
        if "compile" in start:
            yield [
                f"the same, compiling{', which it says' * bool(start['announced'])}",
                f"{start['compile']:.0f} s",
                "",
            ]


def rates(figures: Figures) -> Iterator[list[str]]:
    for row, path in (("aec", "one game"), ("batch", f"batch of {GAMES:,}")):
        for key, name in (OURS | PEERS).items():
            if f"{key}.replayed" in figures.get(row, {}):
                yield [path, name, *(rate(figures[row][f"{key}.{way}"]) for way in WAYS)]


def details(figures: Figures) -> Iterator[list[str]]:
    """Rows with a column for each of our games."""
    if batch := figures.get("batch"):
        yield ["observation, bytes", *(f"{batch[f'{game}.bytes']}" for game in OURS)]
        yield ["physical limit: only writing those bytes", *(rate(batch[f"{game}.limit"]) for game in OURS)]
        yield [
            "the batch's share of that limit",
            *(f"{batch[f'{g}.replayed'] / batch[f'{g}.limit']:.1%}" for g in OURS),
        ]
    if threads := figures.get("threads"):
        for size in THREADED_GAMES:
            cells = [" / ".join(rate(threads[f"{game}.{size}.{count}"]) for count in (1, 2)) for game in OURS]
            yield [f"batch of {size:,} on one thread / two", *cells]
    if policies := figures.get("policies"):
        yield ["a match between champions", *(rate(policies[f"{game}.ours"]) for game in OURS)]
    if training := figures.get("training"):
        yield ["training", *(rate(training[f"{game}.ours"]) for game in OURS)]
        for count in RECIPE_ENVS:
            yield [recipe(count), *(rate(training[f"{game}.recipe.{count}"]) for game in OURS)]
    if memory := figures.get("memory"):
        for size in SIZES:
            costs = [(memory[f"{game}.{size}.nanoseconds"], memory[f"{game}.{size}.bytes"]) for game in OURS]
            yield [
                f"batch of {size:,}: a decision / peak memory a game",
                *(f"{t:.0f} ns / {b:,.0f} B" for t, b in costs),
            ]


def markdown(figures: Figures) -> str:
    parts = (
        ("Two ratios in a cell are with moves replayed / picked.", ["", *OURS.values()], ratios),
        ("Decisions a second:", ["", "", "moves replayed", "moves picked"], rates),
        ("Decisions a second, unless a unit is given:", ["", *OURS.values()], details),
    )
    return "\n\n".join(
        f"{lead}\n\n{grid(header, rows)}" for lead, header, make in parts if (rows := list(make(figures)))
    )
