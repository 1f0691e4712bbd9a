"""Bot files: safetensors weights with JSON metadata. They hold no pickle, and ours load without torch."""

import json
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from commonground.agents.head import head_of
from commonground.agents.network import Network, columns_read, role_prefixes
from commonground.envs.core.errors import InputError, validated
from commonground.envs.core.files import PathLike, write_atomically
from commonground.envs.core.game import Game
from commonground.envs.core.records import Array
from commonground.envs.registry import first_version

SUFFIX = ".safetensors"
MAX_FILE_BYTES = 500_000_000
_METADATA_KEY = "commonground"
OUR_NETWORKS = ("commonground.training.recurrent:Gru",)
_OWN_NETWORK = "commonground.training.own_network:OwnNetwork"  # Only these files need torch.


class BotInfo(BaseModel):
    format: Literal["commonground-bot"] = "commonground-bot"
    version: Literal[1, 2, 3] = 1  # 2 has a network for each role, and 3 the one that `config` names.
    game: str
    environment: str
    layout: str  # A hash of the observation's slices.
    ruleset_hash: str
    roles: list[str]  # Those that it was trained to play.
    decisions: int
    config: dict[str, Any]

    @property
    def reads_any_box(self) -> bool:
        return bool(self.config.get("drawn_boxes"))


def write_tensors(path: PathLike, tensors: Mapping[str, Array], metadata: BaseModel) -> None:
    write_atomically(path, save(dict(tensors), {_METADATA_KEY: metadata.model_dump_json()}))


def read_tensors(path: PathLike, kind: str) -> tuple[dict[str, Array], dict[str, Any]]:
    """The tensors and metadata of a "bot" or "checkpoint" file."""
    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        with safe_open(path, "numpy") as file:
            metadata = json.loads((file.metadata() or {}).get(_METADATA_KEY, "{}"))
            if not isinstance(metadata, dict) or metadata.get("format") != f"commonground-{kind}":
                raise InputError(f"{path} is a safetensors file, but not a commonground {kind} file.")
            if (version := metadata.get("version")) not in (1, 2, 3):
                raise InputError(f"{path} has format version {version}; this release reads 1 to 3.")
            return {name: file.get_tensor(name) for name in file.keys()}, metadata  # noqa: SIM118
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (SafetensorError, json.JSONDecodeError, TypeError) as error:
        raise InputError(f"{path} is truncated, or is not a {kind} file ({error}).") from None


def save_bot(path: PathLike, network: Network, info: BotInfo) -> None:
    write_tensors(path, network.weights, info)


def read_bot(path: PathLike, game: Game, factory: Any = None) -> tuple[Network, BotInfo]:
    weights, metadata = read_tensors(path, "bot")
    info = validated(BotInfo, metadata, str(path))
    if info.game != game.name:
        raise InputError(f"{path} is a bot for {info.game}, not for {game.name}.")
    game = next((each for each in first_version(game).versions if each.env_name == info.environment), game)
    if info.layout != game.layout.fingerprint:
        raise InputError(
            f"{path} was made for an observation layout ({info.layout}) that is not {game.env_name}'s."
        )
    if info.version == 3:
        return _own_network(path, game, weights, str(info.config.get("network")), factory), info
    if not _is_a_network(weights, game):
        raise InputError(f"{path} is damaged: its weights do not form a {game.name} network.")
    return Network(game, weights), info


def _own_network(path: PathLike, game: Game, weights: Mapping[str, Array], name: str, factory: Any) -> Network:
    """Opening a file never runs code that it names, unless that is ours."""
    if factory is None and name not in OUR_NETWORKS:
        raise InputError(
            f"{path} needs the network {name:.100}. To run that code, name the bot '{path}#{name:.100}'."
        )
    network: Network = resolve_name(_OWN_NETWORK)(game, weights, factory or resolve_name(name))
    return network


def _is_a_network(weights: Mapping[str, Array], game: Game) -> bool:
    prefixes = [prefix for prefix in role_prefixes(game) if f"{prefix}layers.0.bias" in weights]
    depth = sum(name.startswith("layers.") for name in weights) // 2
    biases = [weights.get(f"layers.{layer}.bias", np.zeros(())) for layer in range(depth)]
    widths = [len(columns_read(game)), *(bias.size for bias in biases)]
    shapes = {
        f"{prefix}layers.{layer}.{name}": shape
        for prefix in prefixes
        for layer, (inputs, outputs) in enumerate(pairwise(widths))
        for name, shape in (("weight", (outputs, inputs)), ("bias", (outputs,)))
    }
    fits = widths[-1] == head_of(game).size and shapes == {name: array.shape for name, array in weights.items()}
    return fits and all(np.isfinite(array).all() for array in weights.values())
