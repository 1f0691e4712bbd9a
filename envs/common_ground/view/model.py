"""The shape of a view: what the JSON Schema is generated from. Descriptions here are its documentation."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, create_model

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ALL_ACTIONS
from commonground.envs.common_ground.options import CommonGroundOptions
from commonground.envs.common_ground.rules.players import SKILLS
from commonground.envs.core.layout import LIMIT
from commonground.envs.core.records import MAX_SEATS

SEEN_PHASES = tuple(phase for phase in c.PHASES if phase != "world")  # Nobody sees the world turn.

if TYPE_CHECKING:
    Role = str
    District = str
    Outcome = str
    Phase = str
    Skill = str
else:
    Role, District, Skill = Literal[c.ROLES], Literal[c.DISTRICTS], Literal[SKILLS]
    Outcome = Literal[c.OUTCOMES]
    Phase = Literal[SEEN_PHASES]

SeatNumber = Annotated[int, Field(ge=0, lt=MAX_SEATS)]
SeatNumbers = Annotated[list[SeatNumber], Field(max_length=MAX_SEATS)]
Round = Annotated[int, Field(ge=1, le=c.MAX_ROUNDS)]
Tokens = Annotated[int, Field(ge=0, le=c.MAX_TOKENS)]
Wealth = Annotated[int, Field(ge=0, le=1_000_000)]
Points = Annotated[int, Field(ge=-20_000, le=20_000)]
Tally = Annotated[int, Field(ge=0, le=LIMIT)]
Key = Annotated[str, Field(max_length=40)]
Place = Annotated[
    int,
    Field(
        ge=0, lt=c.MAX_EFFECTS, description="On the card, from 0. An offer counts, and then each effect in it."
    ),
]
_MOST_TILES = 30 * c.MAX_ASSETS
_AN_ASSET = f"An asset of the ruleset: by default {', '.join((*c.DIRTY_ASSETS, *c.OTHER_ASSETS))}."


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Stack(Part):
    """Tiles of one asset in one district. A place may be listed more than once."""

    asset: Key = Field(description=_AN_ASSET)
    district: District
    count: Tally = 1
    defended: Tally = Field(0, description="How many of them are defended against Weather.")


class CommunityAsset(Part):
    """A seized asset."""

    asset: Key = Field(description=_AN_ASSET)
    district: District
    round: Round = Field(description="When it was seized.")
    seizers: SeatNumbers = Field(min_length=1, description="The attackers, whom it pays.")


class Seizure(Part):
    """The Collective Action under way. The seat named by `turn` proposed it."""

    asset: Key = Field(description=_AN_ASSET)
    district: District
    owner: SeatNumber | None = Field(description="Null for an unowned asset.")
    attackers: SeatNumbers = Field(description="The proposer and those who have joined so far.")
    defenders: SeatNumbers = Field([], description="Those recruited so far, without the owner.")


class Modifier(Part):
    """A card's lasting effect that is still in force."""

    card: Key
    effect: Place
    round: Round = Field(description="When the card was played.")
    seats: SeatNumbers = Field(min_length=1, description="Those that it binds.")


class LaterEffect(Part):
    """An effect of the card that waits for the offer to be answered."""

    effect: Place
    seats: SeatNumbers = Field(description="Those that it will befall.")


class Offer(Part):
    """The offer of `card` that is being answered. Its seats were picked before anything on the card applied."""

    effect: Place
    seats: SeatNumbers | None = Field(
        None, description="All that it is made to, answered or not. Default: judged from the table as it is."
    )
    later: list[LaterEffect] | None = Field(
        None, max_length=c.MAX_EFFECTS, description="Default: judged from the table as it is."
    )


class PlayerType(Part):
    """What kind of player a seat is. No other seat knows it. Trained bots play to it."""

    ambition: float | None = Field(
        None,
        ge=0,
        le=1,
        description="In place of options.ambition: from cooperation (0) to rivalry (1), to two decimals.",
    )
    skill: Skill = Field("expert", description="A trained bot of less skill is shorter of sight, and looser.")


class Accusation(Part):
    """Vote tokens put on a seat at a Reckoning."""

    target: SeatNumber
    tokens: Tokens = Field(ge=1)


class Progress(Part):
    """What Agendas count and the table no longer shows."""

    dirty_income_rounds: int = Field(
        0, ge=0, le=c.MAX_ROUNDS, description="Rounds in which a dirty asset paid."
    )
    lost_to_weather: bool = Field(False, description="Whether Weather has destroyed an asset of this seat.")
    seizures: int = Field(
        0, ge=0, le=1000, description="Successful seizures joined. Default: from `community`."
    )
    first_seizure_round: Round | None = Field(None, description="Default: from `community`.")


_tallies: dict[str, Any] = {
    name: (Tally, Field(0, description=f"{meaning[0].upper()}{meaning[1:]}."))
    for name, meaning in c.CONDUCT.items()
}
if TYPE_CHECKING:
    Conduct = Part
else:
    Conduct = create_model(
        "Conduct",
        __base__=Part,
        __doc__="Tallies of past conduct, which stop at 127. Those left out are estimated from the table.",
        **_tallies,
    )


class SeatView(Part):
    """What everyone knows of one seat."""

    capital: Wealth
    votes: Wealth = Field(description="Vote tokens, with any sealed ones and without those already voted.")
    assets: list[Stack] = Field(max_length=_MOST_TILES)
    legacy: Points | None = Field(
        None, description="Legacy so far, without the Agenda's and the Baron's. Default: that of its assets."
    )
    role: Role | None = Field(None, description="Null while it is secret, in the viewer's own seat too.")
    revealed: bool | None = Field(
        None, description="Whether a claim or a Reckoning revealed it. Default: from `role`."
    )
    pledge: Tokens | None = Field(None, description="With `talk`: its pledge at the latest Initiative.")
    vote: Tokens | None = Field(None, description="Its vote at the latest Initiative; null until it votes.")
    suspect: SeatNumber | None = Field(None, description="With `talk`: whom it named at the latest Reckoning.")
    accusation: Accusation | None = Field(None, description="At the latest Reckoning, once all are opened.")
    progress: Progress | None = None
    conduct: Conduct | None = None


class Result(Part):
    """How the game ended. Lists are in seat order."""

    outcome: Outcome
    ppm: Points
    round: Round
    champion: SeatNumber | None
    scores: list[Points] = Field(max_length=MAX_SEATS)
    roles: list[Role] = Field(max_length=MAX_SEATS)
    agendas: list[Key | None] = Field(max_length=MAX_SEATS)
    agendas_completed: list[bool] = Field(max_length=MAX_SEATS)


class ViewModel(Part):
    """All that one seat of Common Ground knows. Seats are numbered clockwise from 0."""

    model_config = ConfigDict(title="CommonGroundView")

    version: Literal[1] = 1
    game: Literal["common-ground"] = "common-ground"
    options: CommonGroundOptions | None = Field(
        None, description="The table's options. `players` defaults to the length of `seats`."
    )
    rules: dict[str, JsonValue] = Field(
        {}, description="Rule values that differ from the default ruleset, nested as in its TOML file."
    )
    seat: SeatNumber = Field(description="Whose view this is.")
    role: Role = Field(description="This seat's role.")
    agenda: Key | None = Field(
        None,
        description=f"This seat's Agenda: by default {', '.join(c.AGENDAS)}. Only the Baron has none.",
    )
    sealed: Accusation | None = Field(None, description="This seat's commitment, until all are opened.")
    type: PlayerType | None = Field(
        None,
        description="This seat's type, at any table. Default: an expert with options.ambition.",
    )
    round: Round
    phase: Phase = Field(description="What is being asked.")
    to_act: SeatNumber | None = Field(None, description="Who is asked; null once over. Default: `seat`.")
    narrator: SeatNumber
    ppm: Points = Field(description="The Dial.")
    tipped: list[int] | None = Field(
        None,
        max_length=c.MAX_TIPPING_MARKS,
        description="Marks of the flipped tipping tokens, without Ice Loss. Default: those at or below `ppm`.",
    )
    card: Key | None = Field(
        None,
        description="This round's last card, by its ruleset key. Needed in strike, pledge, vote and choose.",
    )
    struck: District | None = Field(None, description="Where this round's Weather struck.")
    turn: SeatNumber | None = Field(
        None,
        description="Whose turn of actions it is. Needed in a seizure; in the action phase it is `to_act`.",
    )
    actions_left: int = Field(
        0, ge=0, le=c.MAX_ACTIONS, description="In that turn. Needed in the action phase."
    )
    seizure: Seizure | None = Field(None, description="Needed in join, recruit, support and claim.")
    offer: Offer | None = Field(None, description="In the choose phase. Default: the card's one offer.")
    confronted: SeatNumber | None = Field(
        None, description="Who must reveal or pay. In confront it is `to_act`."
    )
    seats: list[SeatView] = Field(min_length=2, max_length=MAX_SEATS)
    unowned: list[Stack] = Field(max_length=_MOST_TILES)
    community: list[CommunityAsset] = Field(max_length=c.MAX_DIRTY_TILES, description="Oldest first.")
    supply: dict[Key, Tally] | None = Field(
        None,
        max_length=c.MAX_ASSETS,
        description="Tiles left, by asset. Default: all that are not on the table.",
    )
    drawn: list[Key] | None = Field(
        None,
        max_length=12 * c.MAX_CARDS,
        description="Cards drawn since their deck was shuffled. Default: one a round, evenly from each kind.",
    )
    modifiers: list[Modifier] = Field([], max_length=c.MAX_MODIFIERS, description="Oldest first.")
    terms: dict[Annotated[str, Field(max_length=80)], int] = Field(
        {},
        max_length=4 * c.MAX_ASSETS,
        description="What the modifiers make of rule values for this seat now, by dotted key, with "
        "`assets.KEY.banned` at 1 under a ban. It follows from them, and is not read.",
    )
    legal: list[Annotated[str, Field(max_length=80)]] | None = Field(
        None,
        max_length=len(ALL_ACTIONS),
        description="This seat's legal moves. If given, they must match the rules.",
    )
    result: Result | None = Field(None, description="Needed once the game is over.")
