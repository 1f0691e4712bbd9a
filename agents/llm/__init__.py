"""Language models as bots: `llm:MODEL`, at any server that speaks OpenAI's chat API."""

from commonground.agents.llm.calls import Calls, CallsSpent, language_models
from commonground.agents.patience import RunStopped

__all__ = ["Calls", "CallsSpent", "RunStopped", "language_models"]
