"""Stand-in models for discussions."""

import json
import re
import zlib

from commonground.agents.llm.server import Reply


class Talker:
    """Points at the first seat that it may. Its suspicions are noise, and rise for all once it has heard talk.

    It adds `trust` points for a seat that anyone has pointed at this round.
    """

    def __init__(self, words="Look.", points=True, trust=0):
        self.words, self.points, self.trust, self.asked = words, points, trust, []

    def complete(self, messages, schema):
        self.asked.append((messages, schema["properties"]))
        return Reply(json.dumps({"reasoning": "PRIVATE"} | self.answer(messages, schema["properties"])))

    def answer(self, messages, keys):
        if "suspect" in keys:
            return {"say": self.words, "suspect": keys["suspect"]["enum"][0 if self.points else -1]}
        if "move" in keys:
            return {"move": "pass" if "pass" in keys["move"]["enum"] else keys["move"]["enum"][0]}
        prompt = "\n".join(each["content"] for each in messages)
        lately = prompt.rpartition(" begins; ")[2]
        heard = 10 * (" says " in lately)

        def chance(name):
            noise = zlib.crc32(f"{name}{len(prompt)}".encode()) % 11
            return noise + heard + self.trust * bool(re.search(f"points at {name},", lately))

        return {"suspicions": {name: chance(name) for name in keys["suspicions"]["properties"]}}
