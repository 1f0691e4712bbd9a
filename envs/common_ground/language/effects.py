"""One effect of a card: "[on fail:] [else:] [if CONDITION:] [TARGET:] OPERATION". See docs/cards.md."""

import re
from functools import lru_cache
from typing import NamedTuple

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.conditions import (
    EVERYONE,
    GROUPS,
    ONE_DISTRICT,
    Condition,
    Quantity,
    Target,
    normalised,
    parse_group,
    parse_number,
)
from commonground.envs.core.errors import suggestion
from commonground.envs.core.files import plain_name

MAX_AMOUNT, MAX_FACTOR, MAX_LENGTH = 30, 4, 200
FOR_GOOD = c.NEVER
FORMS = {
    "dial": "dial K [per QUANTITY] [max N]",
    "capital": "capital K [per QUANTITY] [max N]",
    "votes": "votes K [per QUANTITY] [max N]",
    "legacy": "legacy K [per QUANTITY] [max N]",
    "per_asset": "per_asset GROUP K",
    "give": "give N to TARGET",
    "destroy": "destroy [N] [undefended] GROUP [in DISTRICT]",
    "defend": "defend [N] GROUP [in DISTRICT]",
    "spawn": "spawn ASSET DISTRICT",
    "close": "close",
    "privatise": "privatise",
    "draw": "draw",
    "reckoning": "reckoning",
    "cost": "cost GROUP|defend|retire|seize K|xN DURATION",
    "yield": "yield GROUP K|xN DURATION",
    "drift": "drift K DURATION",
    "actions": "actions K DURATION",
    "roll": "roll K DURATION",
    "ban": "ban GROUP|seizures DURATION",
    "allow": "allow seizures DURATION",
    "sell": "sell [undefended] GROUP [in DISTRICT] for N",
}
OFFER_FORMS = ("choose: EFFECT or EFFECT", "may: EFFECT", "[TARGET] picks [another]: EFFECT")
_OF_THE_TABLE = ("dial", "spawn", "close", "privatise", "draw", "drift", "reckoning")
_PRICED_MOVES = ("defend", "retire", "seize")
# Who is asked, the word that makes an offer, and whom they may pick.
_OFFER = re.compile(
    r"(?:(.+?) )??(?:must )?(may )?(may|chooses?|either|picks?)(?: (an?|one|another)( player| seat)?)?"
)
# The colon after these may be left out: "each player may sell dirty for 5".
_RUNS_ON = re.compile(rf"((?:.+? )??(?:may|chooses?|either)) ((?:either )?(?:{'|'.join(FORMS)}|nothing)\b.*)")
_CHOOSING = re.compile(r"\b(may|chooses?|either|or|picks?)\b")
_DURATION = re.compile(r"(.+?) (?:(this round)|for (\d+) rounds?|for good|for the rest of the game)")


class ParsedEffect(NamedTuple):
    operation: str
    subject: str = ""  # The group that it is about, or the asset of `spawn`.
    district: str = ""
    amount: int | None = None
    cover: str = ""
    multiplies: bool = False
    per: Quantity | None = None
    step: int = 1
    limit: int | None = None
    taker: Target | None = None
    rounds: int = 0
    on_fail: bool = False
    otherwise: bool = False
    conditions: tuple[Condition, ...] = ()
    target: Target | None = None
    options: tuple[tuple["ParsedEffect", ...], ...] = ()  # Of "choose"; "pick" has one.
    may_decline: bool = False
    not_self: bool = False
    option: int = 0  # Which one it is part of, from 1.

    @property
    def unfolded(self) -> list["ParsedEffect"]:
        """Itself, and then the effects of its options."""
        return [self, *(effect for option in self.options for effect in option)]

    @property
    def all_conditions(self) -> list[Condition]:
        return [*self.conditions, *(self.target.conditions if self.target else ())]

    @property
    def picks_seats(self) -> bool:
        return not all(each.quantity.of_the_table for each in self.all_conditions)

    @property
    def of_the_table(self) -> bool:
        return self.operation in _OF_THE_TABLE

    @property
    def is_plain(self) -> bool:
        """Whether common_ground_v0 has it."""
        return self.operation in c.EFFECTS and self == ParsedEffect(*self[:4])

    def __str__(self) -> str:
        tests = " and ".join(map(str, self.conditions))
        before = ["on fail" * self.on_fail, "else" * self.otherwise, tests and f"if {tests}", self.target]
        return ": ".join([*map(str, filter(None, before)), " ".join(filter(None, self._words()))])

    def _words(self) -> list[str]:
        if self.options:
            word = "may" if self.may_decline else "choose"
            if self.operation == "pick":
                word = ("may pick" if self.may_decline else "picks") + " another" * self.not_self
            return [f"{word}:", " or ".join(" and ".join(map(str, option)) for option in self.options)]
        if self.operation == "sell":
            return ["sell", str(Quantity(self.subject, self.cover, self.district)), f"for {self.amount}"]
        if self.operation == "give":
            return [f"give {self.amount} to {self.taker}"]
        if self.operation in ("destroy", "defend"):
            return [
                self.operation,
                str(self.amount or ""),
                str(Quantity(self.subject, self.cover, self.district)),
            ]
        amount = "" if self.amount is None else f"x{self.amount}" if self.multiplies else f"{self.amount:+d}"
        words = [self.operation, self.subject, self.district, amount]
        if self.per:
            words += ["per", str(self.step) * (self.step > 1), str(self.per)]
            words += [f"max {self.limit}"] * (self.limit is not None)
        if self.rounds and self.operation != "reckoning":
            words.append({1: "this round", FOR_GOOD: "for good"}.get(self.rounds, f"for {self.rounds} rounds"))
        return words


def parse_place(text: str) -> tuple[str, str]:
    """'Solar Farm Delta' is ('solar_farm', 'delta')."""
    asset, _, district = plain_name(text).rpartition("_")
    if not asset or district not in c.DISTRICTS:
        raise ValueError(f"{text!r:.60} should be an asset and then one of {', '.join(c.DISTRICTS)}.")
    return asset, district


def split_effect(text: str) -> tuple[list[str], re.Match[str] | None, str]:
    """Its prefixes, the words that open an offer if it is one, and the rest."""
    *prefixes, rest = (part.strip() for part in normalised(text).split(":"))
    if rest.partition(" ")[0] not in FORMS and (runs_on := _RUNS_ON.fullmatch(rest)):
        if not (runs_on[1] == "either" and prefixes and _OFFER.fullmatch(prefixes[-1])):
            prefixes.append(runs_on[1])
        rest = runs_on[2]
    if prefixes and (opening := _OFFER.fullmatch(prefixes[-1])):
        return [*prefixes[:-1], *filter(None, [opening[1]])], opening, rest
    return prefixes, None, rest


def parse_effect(text: str) -> ParsedEffect:
    if len(text) > MAX_LENGTH:
        raise ValueError(f"an effect has {MAX_LENGTH} characters at most.")
    prefixes, opening, operation = split_effect(text)
    if opening:
        effect = _offer(opening, operation)
    elif (effect := _operation(operation, text)).operation == "sell":  # The seat still chooses which tile.
        effect = ParsedEffect("choose", options=((effect._replace(option=1),),))
    for prefix in prefixes:
        effect = _with_prefix(effect, prefix)
    if effect.of_the_table and effect.picks_seats:
        raise ValueError(
            f"{effect.operation} befalls the table, so it takes no target, and a condition only on the table, "
            "such as 'dial >= 520' or 'dirty on the board >= 3'."
        )
    if len(effect.all_conditions) > c.MAX_CONDITIONS:
        raise ValueError(
            f"an effect has {c.MAX_CONDITIONS} conditions at most, and a target counts as up to 2."
        )
    return effect


parse_checked = lru_cache(maxsize=4096)(parse_effect)  # For the text of a ruleset that has been checked.


def _offer(opening: re.Match[str], words: str) -> ParsedEffect:
    _, may, verb, whom, noun = opening.groups()
    typed = words.removeprefix("either ").split(" or ")
    options = tuple(
        tuple(_operation(each, each)._replace(option=number) for each in option.split(" and "))
        for number, option in enumerate((each for each in typed if each != "nothing"), 1)
    )
    # "choose one: ..." and "pick one: ... or ..." are about options.
    of_seats = bool(noun) or whom == "another" or (verb.startswith("pick") and not (whom and len(typed) > 1))
    may_decline = bool(may) or verb == "may" or "nothing" in typed
    offer = ParsedEffect(
        "pick" if of_seats else "choose", options=options, may_decline=may_decline, not_self=whom == "another"
    )
    operations = [effect.operation for effect in offer.unfolded[1:]]
    if "draw" in operations:
        raise ValueError("draw cannot be chosen: make it the card's last effect.")
    if operations.count("sell") > 1 or any(each.operation == "sell" for own in options for each in own[1:]):
        raise ValueError("an offer has one sell at most, and it comes first in its option.")
    if of_seats and (len(options) != 1 or "sell" in operations or offer.unfolded[1].of_the_table):
        raise ValueError("picks is followed by what befalls the seat that is picked, with no 'or' and no sell.")
    fewest = 1 if of_seats or may_decline or "sell" in operations else 2
    if not fewest <= len(options) <= c.MAX_OPTIONS:
        raise ValueError(f"an offer has {fewest} to {c.MAX_OPTIONS} options, with 'or' between them.")
    return offer


def _with_prefix(effect: ParsedEffect, prefix: str) -> ParsedEffect:
    if _OFFER.fullmatch(prefix):
        raise ValueError(f"'{prefix}:' comes last, after any condition or target, and only once.")
    if prefix in ("on fail", "if it fails"):
        return effect._replace(on_fail=True)
    if prefix in ("else", "otherwise"):
        return effect._replace(otherwise=True)
    if prefix in ("on pass", "if it passes", *EVERYONE):
        return effect
    if prefix.startswith("if "):
        conditions = map(Condition.parse, prefix.removeprefix("if ").split(" and "))
        return effect._replace(conditions=(*effect.conditions, *conditions))
    if effect.target is not None:
        raise ValueError("an effect has one target at most.")
    return effect._replace(target=Target.parse(prefix))


def _operation(words: str, text: str) -> ParsedEffect:
    words = re.sub(r"^per asset\b", "per_asset", words)
    word = words.partition(" ")[0]
    if word not in FORMS:
        offers = f" A choice is written {' or '.join(map(repr, OFFER_FORMS))}." * bool(_CHOOSING.search(words))
        raise ValueError(
            f"{text!r:.60} is not an effect: use {', '.join(FORMS)}.{suggestion(word, FORMS)}{offers}"
        )
    if (effect := _lasting(words) if "DURATION" in FORMS[word] else _at_once(words)) is None:
        durations = " A duration is 'this round', 'for N rounds' or 'for good'." * ("DURATION" in FORMS[word])
        choice = " To offer a choice, start with 'choose:'." * (" or " in words)
        raise ValueError(f"{text!r:.60} is not an effect: write {FORMS[word]}.{durations}{choice}")
    return effect


def _at_once(words: str) -> ParsedEffect | None:
    match words.split():
        case ["close" | "privatise" | "draw" as operation]:
            return ParsedEffect(operation)
        case ["reckoning"]:
            return ParsedEffect("reckoning", rounds=1)
        case ["dial" | "capital" | "votes" | "legacy" as operation, amount]:
            return ParsedEffect(operation, amount=_amount(amount))
        case ["dial" | "capital" | "votes" | "legacy" as operation, amount, "per", *rest] if rest:
            return _per(ParsedEffect(operation, amount=_amount(amount)), rest)
        case ["per_asset", group, amount]:
            if group not in GROUPS:
                raise ValueError(f"{group!r:.40} is not one of {', '.join(GROUPS)}.")
            return ParsedEffect("per_asset", group, amount=_amount(amount))
        case ["spawn", *place]:
            return ParsedEffect("spawn", *parse_place(" ".join(place)))
        case ["give", amount, "to", *taker] | ["give", amount, "capital", "to", *taker]:
            return ParsedEffect("give", amount=_count(amount), taker=Target.parse(" ".join(taker)))
        case ["sell", *named, "for", price] | ["sell", *named, "for", price, "capital"] if named:
            tiles = Quantity.parse(" ".join(named[len(named) > 1 and named[0] in ("1", "one", "a", "an") :]))
            if tiles.counts_assets and tiles.district != ONE_DISTRICT and not tiles.on_the_board:
                return ParsedEffect("sell", tiles.name, tiles.district, _count(price, least=0), tiles.cover)
        case ["destroy" | "defend" as operation, first, *rest]:
            count = _count(first) if first[0] in "+-0123456789" else None
            named = rest if count or (first == "all" and rest[:1] not in ([], ["in"])) else [first, *rest]
            tiles = Quantity.parse(" ".join(named))
            if (
                tiles.counts_assets
                and tiles.district != ONE_DISTRICT
                and not (tiles.cover and operation == "defend")
            ):
                return ParsedEffect(operation, tiles.name, tiles.district, count, tiles.cover)
    return None


def _per(effect: ParsedEffect, words: list[str]) -> ParsedEffect:
    if words[-2:-1] == ["max"]:
        effect, words = effect._replace(limit=_count(words[-1], c.MAX_CHANGE)), words[:-2]
    if words and words[0].isdecimal():
        effect, words = effect._replace(step=_count(words[0], c.MAX_CHANGE)), words[1:]
    per = Quantity.parse(" ".join(words))
    if effect.of_the_table and not per.of_the_table:
        per = Quantity.parse(f"{per} on the board")
    return effect._replace(per=per)


def _lasting(words: str) -> ParsedEffect | None:
    if (match := _DURATION.fullmatch(words)) is None:
        return None
    rounds = 1 if match[2] else _count(match[3], c.MAX_ROUNDS) if match[3] else FOR_GOOD
    match match[1].split():
        case ["drift" | "actions" | "roll" as operation, amount]:
            return ParsedEffect(operation, amount=_amount(amount), rounds=rounds)
        case ["ban" | "allow" as operation, "seizures"]:
            return ParsedEffect(f"{operation} seizures", rounds=rounds)
        case ["ban", *group] if group:
            return ParsedEffect("ban", parse_group(" ".join(group), ["seizures"]), rounds=rounds)
        case ["cost" | "yield" as operation, *group, change] if group:
            multiplies = change.startswith("x")
            amount = _count(change[1:], MAX_FACTOR, least=0) if multiplies else _amount(change)
            effect = ParsedEffect(operation, amount=amount, multiplies=multiplies, rounds=rounds)
            if operation == "cost" and (move := " ".join(group)) in _PRICED_MOVES:
                return effect._replace(operation=f"cost {move}")
            return effect._replace(subject=parse_group(" ".join(group), _PRICED_MOVES))
    return None


def _amount(word: str) -> int:
    return parse_number(word, MAX_AMOUNT, "an effect's amount")


def _count(word: str, most: int = MAX_AMOUNT, least: int = 1) -> int:
    if not (word.isdecimal() and least <= int(word) <= most):
        raise ValueError(f"{word!r:.20} should be a whole number from {least} to {most}.")
    return int(word)


def places_after_offer(effects: list[ParsedEffect], offer: int) -> list[int]:
    """Of the card's effects that go on once its offer in this place has been answered."""
    return [
        place
        for place, effect in enumerate(effects)
        if place > offer and not effect.option and effect.on_fail == effects[offer].on_fail
    ]


def delay_of(effect: ParsedEffect, deck: str) -> int:
    """1 if its moment is past in the card's own round: the world turns first, and a vote follows Income."""
    return int(effect.operation == "drift" or (effect.operation == "yield" and deck == "initiatives"))
