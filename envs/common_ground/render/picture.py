"""The board as a picture of a fixed size: the Dial, the card in play, four districts and the seats."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageFont

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.render.captions import Captions, player
from commonground.envs.core.game import View

SIZE = WIDTH, HEIGHT = 1200, 800
MARGIN, GAP = 20, 10
PAPER, PANEL, LINE, INK, FAINT = "#f4f1ea", "#ffffff", "#d5d0c4", "#22262b", "#666b72"
SAFE, DANGER, COLLAPSE, STORM = "#8fc79a", "#f2b65a", "#c8463c", "#2f6fb3"
SEAT_COLOURS = ("#2f6fb3", "#b85c00", "#7b4fa8", "#0b7f7a", "#b8336a", "#5c6b1f")
TILE_COLOURS = {"dirty": "#4a4340", "clean": "#cfeacf", "neutral": "#e9e4d6", "Community": "#cfe3f7"}
ROW = 23  # The height of a district's tile, until they no longer fit.

Box = tuple[float, float, float, float]


class Tile(NamedTuple):
    label: str
    colour: str
    seats: Sequence[int]
    defended: int = 0


def draw_picture(view: View, secrets: Sequence[View] = ()) -> Image.Image:
    board, image = Captions(view, secrets), Image.new("RGB", SIZE, PAPER)
    pen = ImageDraw.Draw(image)
    _write(pen, MARGIN, 30, board.heading(), 26)
    _write(pen, WIDTH - MARGIN, 32, board.options(), 16, FAINT, "rm")
    _dial(pen, board)
    _moment(pen, board, (MARGIN, 158, WIDTH - MARGIN, 240))
    for district, box in zip(c.DISTRICTS, _across(c.DISTRICT_COUNT, 250, 612), strict=True):
        _district(pen, board, district, box)
    _legend(pen, 629)
    for seat, box in enumerate(_across(len(view["seats"]), 646, HEIGHT - 14)):
        _seat(pen, board, seat, box)
    return image


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def _write(
    pen: ImageDraw.ImageDraw,
    x: float,
    y: float,
    text: str,
    size: int,
    colour: str = INK,
    anchor: str = "lm",
    room: float = WIDTH,
) -> None:
    """Text that is wider than `room` shrinks a little, and is then cut short."""
    fitting = (each for each in range(size, size - 4, -1) if _font(each).getlength(text) <= room)
    font = _font(next(fitting, size - 3))
    while len(text) > 4 and font.getlength(text) > room:
        text = text[:-4] + "..."
    pen.text((x, y), text, colour, font, anchor)


def _across(count: int, top: float, bottom: float) -> list[Box]:
    pitch = (WIDTH - 2 * MARGIN + GAP) / count
    return [(MARGIN + i * pitch, top, MARGIN + (i + 1) * pitch - GAP, bottom) for i in range(count)]


def _panel(pen: ImageDraw.ImageDraw, box: Box, highlight: str | None = None) -> None:
    pen.rounded_rectangle(box, 8, PANEL, highlight or LINE, 4 if highlight else 1)


def _badge(pen: ImageDraw.ImageDraw, x: float, y: float, seat: int, radius: float) -> None:
    pen.ellipse((x - radius, y - radius, x + radius, y + radius), SEAT_COLOURS[seat], PANEL)
    _write(pen, x + 0.5, y, str(seat), max(5, int(1.4 * radius)), PANEL, "mm")


def _shield(pen: ImageDraw.ImageDraw, x: float, y: float, size: float) -> None:
    corners = ((-0.8, -1), (0.8, -1), (0.8, 0.3), (0, 1), (-0.8, 0.3))
    pen.polygon([(x + across * size, y + down * size) for across, down in corners], DANGER, INK)


def _dial(pen: ImageDraw.ImageDraw, board: Captions) -> None:
    view, dial, start = board.view, board.rules.dial, board.rules.setup.ppm
    low, high = min(start, view["ppm"]), dial.collapse + (dial.collapse - start) / 8

    def place(ppm: float) -> float:
        return MARGIN + (WIDTH - 2 * MARGIN) * (min(ppm, high) - low) / (high - low)

    bands = (
        (low, dial.danger, SAFE, "The table wins"),
        (dial.danger, dial.collapse, DANGER, "A Baron wins" if view["options"]["baron"] else "The table fails"),
        (dial.collapse, high, COLLAPSE, "Collapse"),
    )
    for first, last, colour, name in bands:
        pen.rectangle((place(first), 92, place(last), 124), colour)
        if place(last) - place(first) > _font(16).getlength(name) + 14:
            _write(pen, place(first) + 10, 108, name, 16, PANEL if colour == COLLAPSE else INK)
    _write(pen, place(start), 142, str(start), 14, FAINT)
    for mark in sorted({*dial.tipping_marks, dial.danger, dial.collapse}):
        x = place(mark)
        _write(pen, x, 142, str(mark), 14, FAINT, "mm")
        if mark in dial.tipping_marks:
            pen.regular_polygon((x, 125, 8), 4, 45, COLLAPSE if mark in view["tipped"] else PANEL, INK)
    x = place(view["ppm"])
    pen.polygon([(x - 9, 80), (x + 9, 80), (x, 98)], INK)
    _write(pen, max(MARGIN + 45, min(WIDTH - MARGIN - 45, x)), 66, f"{view['ppm']} ppm", 22, INK, "mm")


def _moment(pen: ImageDraw.ImageDraw, board: Captions, box: Box) -> None:
    left, top, right, bottom = box
    _panel(pen, box)
    lines = [(board.card(), 19, INK), (board.contest(), 16, COLLAPSE), (board.status(), 16, FAINT)]
    shown = [(text, size, colour) for text, size, colour in lines if text]
    for row, (text, size, colour) in enumerate(shown):
        y = top + 4 + (bottom - top - 8) * (row + 0.5) / len(shown)
        _write(pen, left + 14, y, text, size, colour, room=right - left - 28)


def _tiles(board: Captions, district: str) -> list[Tile]:
    def label(name: str, count: int) -> str:
        return f"{name} x{count}" if count > 1 else name

    tiles = [
        Tile(
            label(board.asset(tile), tile["count"]),
            TILE_COLOURS[board.heat(tile)],
            [] if owner is None else [owner],
            tile["defended"],
        )
        for owner, held in board.holdings(district)
        for tile in held
    ]
    shared = Counter((board.asset(tile), tuple(tile["seizers"])) for tile in board.community(district))
    colour = TILE_COLOURS["Community"]
    return tiles + [Tile(label(name, count), colour, seats) for (name, seats), count in shared.items()]


def _district(pen: ImageDraw.ImageDraw, board: Captions, district: str, box: Box) -> None:
    left, top, right, bottom = box
    struck = district == board.view["struck"]
    _panel(pen, box, STORM if struck else None)
    _write(pen, left + 12, top + 20, district.title(), 20)
    if struck:
        _write(pen, right - 12, top + 21, "struck by Weather", 14, STORM, "rm")
    tiles, room = _tiles(board, district), bottom - top - 46
    columns = 1 if len(tiles) * 17 <= room else 2
    rows = max(1, -(-len(tiles) // columns))
    height, width = min(ROW, room / rows), (right - left - 16) / columns
    for index, tile in enumerate(tiles):
        x, y = left + 9 + index // rows * width, top + 39 + index % rows * height
        _tile(pen, tile, (x, y, x + width - 3, y + height - 2))


def _tile(pen: ImageDraw.ImageDraw, tile: Tile, box: Box) -> None:
    left, top, right, bottom = box
    middle, radius = (top + bottom) / 2, min(9, (bottom - top) / 2, (right - left) / 20)
    size = max(5, int(min(14, bottom - top - 2, (right - left) / 11)))
    ink = PANEL if tile.colour == TILE_COLOURS["dirty"] else INK
    pen.rounded_rectangle(box, 3, tile.colour)
    edge = right - 3
    for seat in reversed(tile.seats):
        _badge(pen, edge - radius, middle, seat, radius)
        edge -= 2 * radius
    if not tile.seats:
        _write(pen, edge - 2, middle, "unowned", max(5, size - 2), ink, "rm")
        edge -= 4 * size
    if tile.defended:
        _shield(pen, edge - radius - 2, middle, 0.9 * radius)
        _write(pen, edge - radius - 1.5, middle - 1, str(tile.defended), max(5, int(1.2 * radius)), INK, "mm")
        edge -= 2 * radius + 2
    _write(pen, left + 5, middle, tile.label, size, ink, room=edge - left - 7)


def _legend(pen: ImageDraw.ImageDraw, y: float) -> None:
    x = MARGIN + 10
    for name, colour in TILE_COLOURS.items():
        pen.rounded_rectangle((x - 8, y - 7, x + 8, y + 7), 3, colour, FAINT)
        _write(pen, x + 14, y, name, 14, FAINT)
        x += 45 + _font(14).getlength(name)
    _shield(pen, x, y, 7)
    _write(pen, x + 12, y, "defended", 14, FAINT)
    _badge(pen, x + 105, y, 0, 9)
    _write(pen, x + 119, y, "owner, or seizers", 14, FAINT)
    pen.regular_polygon((x + 260, y, 8), 4, 45, PANEL, INK)
    _write(pen, x + 274, y, "tipping point, red once flipped", 14, FAINT)


def _seat(pen: ImageDraw.ImageDraw, board: Captions, seat: int, box: Box) -> None:
    left, top, right, _ = box
    view, record, room = board.view, board.view["seats"][seat], right - left - 24
    champion = view["result"] and view["result"]["champion"]
    _panel(pen, box, SEAT_COLOURS[seat] if seat in (view["to_act"], champion) else None)
    _badge(pen, left + 22, top + 21, seat, 11)
    _write(pen, left + 38, top + 21, "you" if seat == view["seat"] else player(seat), 17, SEAT_COLOURS[seat])
    if seat == champion or (seat == view["narrator"] and not view["result"]):
        _write(pen, right - 10, top + 22, "Champion" if seat == champion else "Narrator", 13, FAINT, "rm")
    colour = {"baron": COLLAPSE, None: FAINT}.get(board.role(seat), INK)
    _write(pen, left + 12, top + 45, board.identity(seat), 15, colour, room=room)
    figures = {"Capital": record["capital"], "Votes": record["votes"], "Legacy": board.legacy(seat)}
    for column, (name, value) in enumerate(figures.items()):
        x = left + 12 + min(room, 240) * (column + 0.5) / len(figures)
        _write(pen, x, top + 70, str(value), 22, INK, "mm")
        _write(pen, x, top + 89, name, 12, FAINT, "mm")
    words = board.words(seat)
    lines = [
        ", ".join(word for word in words if ("player" in word) == reckoning) for reckoning in (False, True)
    ]
    for row, line in enumerate(filter(None, lines)):
        _write(pen, left + 12, top + 109 + 16 * row, line.replace("player_", "#"), 13, FAINT, room=room)
