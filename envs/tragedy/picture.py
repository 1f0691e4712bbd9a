"""A view as a picture. Its size is the same at every table, so that frames make a video."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from commonground.envs.core.game import View
from commonground.envs.tragedy.constants import PILES
from commonground.envs.tragedy.text import common_line, headline, known_cards, seat_label, status

SIZE = (960, 576)
_MARGIN, _FIRST_ROW, _ROW_HEIGHT = 24, 148, 64
_CARD_WIDTH, _CARD_HEIGHT = 30, 42
_HAND_LEFT, _PILE_LEFT, _PILE_WIDTH = 196, 300, 214
_PAPER, _INK, _FAINT, _ACTING, _BACK = "#f6f3ea", "#23281f", "#6b7063", "#fdeeb8", "#44546a"
_COLOURS = {"private": "#bcd7ee", "common": "#bfe0ad", "lost": "#eebdb4"}


def draw_picture(view: View, secrets: Sequence[View] = ()) -> Image.Image:
    image = Image.new("RGB", SIZE, _PAPER)
    pen, cards, right = ImageDraw.Draw(image), known_cards(view, secrets), SIZE[0] - _MARGIN
    _write(pen, _MARGIN, 30, headline(view), 22)
    _write(pen, _MARGIN, 62, common_line(view), 15)
    filled = (right - _MARGIN) * view["common_cows"] / max(view["common_limit"], 1)
    pen.rectangle((_MARGIN, 78, _MARGIN + filled, 100), _COLOURS["common"])
    pen.rectangle((_MARGIN, 78, right, 100), outline=_INK)
    _write(pen, _HAND_LEFT, 130, "in hand", 14, _FAINT)
    for column, pile in enumerate(PILES):
        title = f"private (limit {view['private_limit']})" if pile == "private" else pile
        _write(pen, _PILE_LEFT + column * _PILE_WIDTH, 130, title, 14, _FAINT)
    for number, seat in enumerate(view["seats"]):
        top, face = _FIRST_ROW + number * _ROW_HEIGHT, str(cards.get(number, "?"))
        if view["to_act"] == number:
            pen.rounded_rectangle((_MARGIN - 8, top - 6, right + 8, top + _ROW_HEIGHT - 14), 6, _ACTING)
            if seat["placed"] is None:
                _card(pen, _HAND_LEFT, top, face, "white", _INK)
        claim = "" if seat["claim"] is None else f", claims {seat['claim']}"
        _row(pen, top, seat_label(view, number), f"score {seat['score']}{claim}", seat, face)
    if view["dummy"]:
        _row(pen, _FIRST_ROW + _ROW_HEIGHT, "dummy", "scores nothing", view["dummy"], "")
    _write(pen, _MARGIN, SIZE[1] - 26, status(view), 17)
    return image


def _row(pen: ImageDraw.ImageDraw, top: int, name: str, note: str, seat: dict[str, Any], face: str) -> None:
    _write(pen, _MARGIN, top + 11, name, 15)
    _write(pen, _MARGIN, top + 33, note, 14, _FAINT)
    for column, pile in enumerate(PILES):
        cards = [(str(card), _COLOURS[pile], _INK) for card in seat.get(pile, [])]
        if seat.get("placed") == pile:
            cards.append((face, _BACK, "white"))
        step = min(_CARD_WIDTH + 3, (_PILE_WIDTH - _CARD_WIDTH - 12) / max(len(cards) - 1, 1))
        for place, card in enumerate(cards):
            _card(pen, _PILE_LEFT + column * _PILE_WIDTH + place * step, top, *card)


def _card(pen: ImageDraw.ImageDraw, left: float, top: int, face: str, colour: str, ink: str) -> None:
    """The number is at the left edge, where it still shows in a fanned pile."""
    pen.rounded_rectangle((left, top, left + _CARD_WIDTH, top + _CARD_HEIGHT), 4, colour, _INK)
    _write(pen, left + 4, top + 14, face, 16, ink)


def _write(pen: ImageDraw.ImageDraw, left: float, middle: int, text: str, size: int, ink: str = _INK) -> None:
    pen.text((left, middle), text, ink, _font(size), anchor="lm")


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)
