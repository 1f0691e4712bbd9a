"""What a report says of the language models that played."""

from collections.abc import Mapping
from typing import Any


def models_told(models: Mapping[str, Any]) -> list[str]:
    """From what `conditions_of` gives."""
    unheld = ", which refused a JSON schema, so not every answer was held to the legal moves"
    short = " Its context was too small for whole chats, so some prompts were shorter than `max_prompt_tokens`."
    return [
        f"llm:{model} answered from {server}{unheld * (model in models['without_schema'])}."
        + short * (model in models.get("shortened", ()))
        for model, server in models.get("servers", {}).items()
    ]
