"""The policy in training, seated as a bot that writes its decisions down."""

from commonground.agents.bot import Turns
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.agents.restricted import without
from commonground.envs.core.records import Array
from commonground.training.decisions import Notebook


class Learner(NeuralBot):
    """Forced moves are kept too: they carry no policy gradient, and their values are still worth learning."""

    def __init__(self, network: Network, notebook: Notebook, forbidden: Array | None) -> None:
        super().__init__("learner", network, seed=0)
        self.notebook = notebook
        self.forbidden = forbidden

    def choose(self, turns: Turns) -> Array:
        masks = turns.masks if self.forbidden is None else without(turns.masks, self.forbidden)
        outputs, seen = self.network.step(turns), turns.observations
        actions, log_chances = self.network.head.sample(outputs, seen, masks, turns.seeds)
        self.notebook.write(
            turns.games, turns.seats, seen, masks, actions, log_chances, self.network.values(outputs)
        )
        return actions
