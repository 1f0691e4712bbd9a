"""Reading the files that users type, and writing files that must never be left half-written."""

import json
import math
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from commonground.envs.core.errors import InputError

PathLike = str | os.PathLike[str]
MAX_TEXT_BYTES = 1_000_000
MAX_STORED_BYTES = 100_000_000  # For the JSON that we write ourselves, such as a run's curve.
# Among all code pages, a few accents are too little to go on. Valid UTF-8 wins, however odd its characters.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251"]


def read_text(path: PathLike, limit: int = MAX_TEXT_BYTES) -> str:
    try:
        with Path(path).open("rb") as file:
            content = file.read(limit + 1)
        if len(content) > limit:
            raise InputError(f"{path} is larger than the limit of {limit:,} bytes.")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not readings:
        raise InputError(f"{path} is not text that we can read. Save it again as UTF-8.")
    return str(
        min(readings, key=lambda each: (each.encoding != "utf_8", each.chaos, each.encoding == "cp1251"))
    )


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(read_text(path, MAX_STORED_BYTES))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:  # Python refuses a number of thousands of digits, too.
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    """A TOML file's values, with every key spelled by `plain_name`."""
    try:
        return plain_keys(tomllib.loads(read_text(path)), str(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def plain_name(text: Any) -> Any:
    """' Solar Farm' and 'solar-farm' both become 'solar_farm'. What is not text is left for validation."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower()) if isinstance(text, str) else text


def plain_dotted(key: str) -> str:
    return ".".join(map(plain_name, key.split(".")))


def plain_keys(values: Mapping[str, Any], source: str) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in values.items():
        name = plain_name(key)
        if name in plain:
            raise InputError(f"{source}: '{name}' is given twice, in different spellings.")
        plain[name] = plain_keys(value, source) if isinstance(value, Mapping) else value
    return plain


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, table by table."""
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def nested(key: str, value: Any) -> dict[str, Any]:
    """A value under a dotted key, as a file holds it."""
    first, _, rest = key.partition(".")
    return {plain_name(first): nested(rest, value) if rest else value}


def write_atomically(path: PathLike, content: str | bytes, private: bool = False) -> None:
    """Replace `path` in one step, so that a kill leaves the old file or the new one.

    Only its owner can open a `private` file, or a folder that is made for one.
    """
    path = Path(path)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()
