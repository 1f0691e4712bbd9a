"""Where each model is served, and which key that server may be shown."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from commonground.envs.core.errors import InputError

ByModel = str | Mapping[str, str] | Iterable[tuple[str, str]] | None  # "" stands for the other models.

_USUAL_PORTS = {"http": 80, "https": 443}
_SHORTEST_SECRET = 8  # Local servers take any key, and blanking one such as "none" would spoil answers.


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str = field(repr=False)
    is_usual: bool  # Whether OPENAI_API_KEY, and the client's other variables, are meant for it.

    @property
    def address(self) -> str:
        return address_of(self.url)

    def without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_SECRET else text

    def without_secrets(self, text: str) -> str:
        """For an error, which may repeat the whole URL."""
        parts = urlsplit(self.url)
        secrets = [parts.password or parts.username or "", *(value for _, value in parse_qsl(parts.query))]
        for secret in filter(None, (parts.query, *secrets, unquote(secrets[0]))):
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[key]", text)
        return self.without_key(text)


class Endpoints:
    """OPENAI_API_KEY belongs to OPENAI_BASE_URL, or else to the only server while no key is named."""

    def __init__(self, urls: ByModel, key_variables: ByModel) -> None:
        self._urls, self._variables = _by_model(urls, "servers"), _by_model(key_variables, "keys")
        self._usual = os.environ.get("OPENAI_BASE_URL", "").strip()

    def url_of(self, model: str) -> str:
        return self._urls.get(model) or self._urls.get("") or self._usual

    def of(self, model: str) -> Endpoint:
        if not (url := self.url_of(model)):  # The client would fall back on a host that nobody asked for.
            raise InputError(f"llm:{model} needs a server: give --llm-url, or set OPENAI_BASE_URL.")
        if not (address := address_of(url)):
            raise InputError(f"The server of llm:{model} needs an address such as http://127.0.0.1:8080/v1.")
        is_only = {address_of(each) for each in self._urls.values()} == {address}
        is_usual = address == address_of(self._usual) if self._usual else is_only
        variable = self._variable(model, address, is_only)
        is_implied = is_usual and bool(self._usual or not self._variables)
        key = os.environ.get(variable or "OPENAI_API_KEY", "").strip() if variable or is_implied else ""
        if variable and not key:  # The name is not repeated, since a key may have been typed in its place.
            raise InputError(f"--llm-key-env takes a variable's name, and the one for llm:{model} is not set.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable or 'OPENAI_API_KEY'} holds characters that no key has.")
        return Endpoint(url, key, is_usual)

    def _variable(self, model: str, address: str, is_only: bool) -> str:
        """The model's own, or else one that was named for the same server."""
        if model in self._variables:
            return self._variables[model]
        if "" in self._variables:
            if not (default := self.url_of("")) and not is_only:
                raise InputError("With several servers, say whose key it is: --llm-key-env MODEL=VARIABLE.")
            if not default or address_of(default) == address:
                return self._variables[""]
        here = [
            other for other in self._variables if other and address_of(self._urls.get(other, "")) == address
        ]
        return self._variables[here[0]] if here else ""


def address_of(url: str) -> str:
    """A server's name in journals and results: its URL without credentials or query. "" if it is no URL."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in _USUAL_PORTS or not parts.hostname or parts.port == 0 or not url.isprintable():
            return ""
    except ValueError:
        return ""
    host = parts.netloc.rpartition("@")[2].lower().removesuffix(f":{_USUAL_PORTS[parts.scheme]}")
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}"


def _by_model(given: ByModel, things: str) -> dict[str, str]:
    pairs = [("", given)] if isinstance(given, str) else given.items() if isinstance(given, Mapping) else given
    found: dict[str, str] = {}
    for name, value in pairs or ():
        model, value = re.sub(r"(?i)^\s*llm:", "", name).strip(), value.strip()
        if found.setdefault(model, value).rstrip("/") != value.rstrip("/"):
            whose = f"llm:{model} is" if model else "The models with no MODEL= are"
            raise InputError(f"{whose} given two {things}. A model's name stands for one.")
    return found
