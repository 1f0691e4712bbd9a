"""What a report says of the language models that played."""

from collections.abc import Mapping
from typing import Any


def models_told(models: Mapping[str, Any]) -> list[str]:
    """From what `conditions_of` gives."""
    unheld = ", which refused a JSON schema, so not every answer was held to the legal moves"
    return [
        f"llm:{model} answered from {server}{unheld * (model in models['without_schema'])}."
        for model, server in models.get("servers", {}).items()
    ]
