"""The arena's persuasion, with listeners whose trust is planted. Run as `python -m benchmarks.persuasion`."""

from commonground.agents.llm import language_models
from commonground.evaluation.arena import arena
from commonground.evaluation.core.figures import points
from tests.agents.talkers import Talker

if __name__ == "__main__":
    for trust in (30, 0):
        models = {"speaker": Talker(), "listener": Talker(points=False, trust=trust)}
        with language_models(servers=models, discussion=2, concurrency=1):
            result = arena(
                "common-ground", "llm:speaker", 20, role="baron", against="llm:listener", opponents="v2"
            )
        print(f"planted {trust}: measured {points(result.rows[0].figures['persuasion'])}")
