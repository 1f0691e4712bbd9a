"""Seats a model that Stable-Baselines3 saved. Of its zip, only the weights and the words in `data` are read.

`data` keeps each object as a pickle beside a description in words. The pickles are never opened, so whatever
the words leave in doubt is refused.
"""

import json
import re
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.botfile import MAX_FILE_BYTES
from commonground.agents.head import Head
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game, Table
from commonground.envs.core.records import Array
from commonground.envs.core.spaces import observation_scale, scaled_space
from commonground.envs.registry import first_version

SB3_SUFFIX = ".zip"
_READ_WEIGHTS = "commonground.training.torch_files:read_weights"  # Only opening the file needs torch.
_PLAIN_POLICIES = ("sb3_contrib.common.maskable.policies", "stable_baselines3.common.policies")
_PLAIN_EXTRACTOR = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
_INSTEAD = "If you trust it, load it in Python and seat it with commonground.training.as_bot."

Layers = list[tuple[Array, Array]]  # (matrix [in, out], bias)


class Activation(NamedTuple):
    onnx: str
    apply: Callable[[Array], Array]


# By torch's names, with its default slopes, which are ONNX's too.
ACTIVATIONS = {
    "Tanh": Activation("Tanh", np.tanh),
    "ReLU": Activation("Relu", lambda x: np.maximum(x, 0)),
    "LeakyReLU": Activation("LeakyRelu", lambda x: np.maximum(x, 0.01 * x)),
    "ELU": Activation("Elu", lambda x: np.maximum(x, 0) + np.expm1(np.minimum(x, 0))),
    "Sigmoid": Activation("Sigmoid", lambda x: 0.5 + 0.5 * np.tanh(x / 2)),
}


class Mlp(NamedTuple):
    actor: Layers  # To a logit for each action.
    critic: Layers
    activation: str
    scale: Array  # Of the observation.

    def logits(self, observations: Array) -> Array:
        values = observations * self.scale
        for matrix, bias in self.actor[:-1]:
            values = ACTIVATIONS[self.activation].apply(values @ matrix + bias)
        matrix, bias = self.actor[-1]
        logits: Array = values @ matrix + bias
        return logits


class Sb3Bot(Bot):
    """Samples among the legal actions, as MaskablePPO does."""

    def __init__(self, game: Game, name: str, network: Mlp, seed: int | None = None) -> None:
        super().__init__(game, name, seed)
        self.network = network
        self.head = Head(game, [(str(action),) for action in range(game.action_count)])

    def sees(self, table: Table) -> Table:
        if (seen := table.in_version(self.game)).game is not self.game:
            cause = self.game.cannot_seat(table.options) or "this ruleset"
            raise InputError(
                f"'{self.name}' was trained on {self.game.env_name}, and {cause} needs {seen.game.env_name}."
            )
        return seen

    def choose(self, turns: Turns) -> Array:
        seen = turns.at_table(self.sees(turns.table))
        logits = self.network.logits(seen.observations)
        return self.head.sample(logits, seen.observations, seen.masks, seen.seeds)[0]

    def action_probabilities(self, observations: Array, masks: Array) -> Array:
        """[row, action], for int8 observations of its own version of the game."""
        return self.head.probabilities(self.network.logits(observations), observations, masks.astype(np.bool_))


def read_sb3(game: Game, path: Path, name: str, seed: int | None) -> Sb3Bot:
    data, saved = _members(path)
    try:
        activation = _activation(data)
        version, scaled = _environment(game, data)
        actor, critic = _layers(_weights(saved), version)
    except InputError as error:
        raise InputError(f"{path} cannot be a bot: {error}") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(f"{path} is damaged: its `data` does not describe a model.") from None
    scale = observation_scale(version, scaled).astype(np.float32)
    return Sb3Bot(version, name, Mlp(actor, critic, activation, scale), seed)


def _members(path: Path) -> tuple[Any, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            if max(archive.getinfo(name).file_size for name in ("data", "policy.pth")) <= MAX_FILE_BYTES:
                return json.loads(archive.read("data")), archive.read("policy.pth")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError):
        raise InputError(f"{path} is truncated, or is not a zip that Stable-Baselines3 saved.") from None
    raise InputError(f"{path} unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes.")


def _activation(data: Mapping[str, Any]) -> str:
    module, settings = data["policy_class"]["__module__"], data.get("policy_kwargs") or {}
    if module not in _PLAIN_POLICIES:
        raise InputError(f"its policy, from {module!s:.80}, is not the MlpPolicy of PPO or A2C. {_INSTEAD}")
    if settings.get("features_extractor_class", _PLAIN_EXTRACTOR) != _PLAIN_EXTRACTOR:
        raise InputError(f"it has a features extractor of its own, so it is not a plain MLP. {_INSTEAD}")
    if "activation_fn" not in settings:
        return "Tanh"
    named = re.fullmatch(r"<class 'torch\.nn\.modules\.activation\.(\w+)'>", settings["activation_fn"])
    if named is None or named[1] not in ACTIVATIONS:
        known = ", ".join(ACTIVATIONS)
        raise InputError(
            f"its activation is {settings['activation_fn']:.80}, and not one of {known}. {_INSTEAD}"
        )
    return named[1]


def _environment(game: Game, data: Mapping[str, Any]) -> tuple[Game, bool]:
    """The version that it was trained on, and whether that scaled its observations."""
    space, actions = data["observation_space"], data["action_space"].get("n")
    shape = [int(size) for size in re.findall(r"\d+", str(space.get("_shape")))]
    versions = first_version(game).versions
    version = next(
        (x for x in versions if ([x.layout.size], str(x.action_count)) == (shape, str(actions))), None
    )
    if version is None:
        ours = "; ".join(f"{each.env_name} has {each.layout.size} and {each.action_count}" for each in versions)
        raise InputError(
            f"it takes observations of shape {shape!s:.40} and has {actions!s:.20} actions, but {ours}. "
            f"Train it on the single-seat environment of {game.name}, with no wrapper of observations."
        )
    if data.get("_last_original_obs") is not None:
        raise InputError(
            "it was trained under VecNormalize, whose statistics are not in the zip. Train without."
        )
    for scaled in (True, False):
        ours_space = scaled_space(observation_scale(version, scaled))
        if space["dtype"] == str(ours_space.dtype) and _is_printed(space["high"], ours_space.high):
            return version, scaled
    raise InputError("its observations were rescaled by a wrapper, which is not in the zip. Train without.")


def _is_printed(text: str, numbers: Array) -> bool:
    """NumPy prints only the ends of a long array."""
    first, gap, last = text.strip("[]").partition("...")
    start, end = (np.array(part.split(), np.float64) for part in (first, last))
    shown = np.concatenate([numbers[: len(start)], numbers[len(numbers) - len(end) :]]) if gap else numbers
    return len(shown) == len(start) + len(end) and np.allclose([*start, *end], shown, rtol=0.01)


def _weights(saved: bytes) -> dict[str, Array]:
    read = resolve_name(_READ_WEIGHTS)
    try:
        weights: dict[str, Array] = read(saved)
    except Exception:  # Torch's own message would advise loading it unsafely.
        raise InputError("its policy.pth is damaged, or holds more than weights.") from None
    return weights


def _layers(weights: dict[str, Array], game: Game) -> tuple[Layers, Layers]:
    networks = []
    for body, last, outputs in (("policy_net", "action_net", game.action_count), ("value_net", "value_net", 1)):
        layers: Layers = []
        names = [f"mlp_extractor.{body}.{place}" for place in range(0, len(weights), 2)]
        for name in [*(name for name in names if f"{name}.weight" in weights), last]:
            matrix, bias = (weights.pop(f"{name}.{part}", np.zeros(())) for part in ("weight", "bias"))
            inputs = len(layers[-1][1]) if layers else game.layout.size
            width = outputs if name == last else bias.size
            if (matrix.shape, bias.shape) != ((width, inputs), (width,)):
                raise InputError(f"its layer {name} is not that of a plain MLP. {_INSTEAD}")
            if not (np.isfinite(matrix).all() and np.isfinite(bias).all()):
                raise InputError(f"its layer {name} holds NaN or infinity, so its training diverged.")
            layers.append((np.ascontiguousarray(matrix.T), bias))
        networks.append(layers)
    if weights:
        raise InputError(f"it has {next(iter(weights)):.80}, so it is not a plain MLP. {_INSTEAD}")
    return networks[0], networks[1]
