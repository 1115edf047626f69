"""A model with data simulated from it, and the values that gave them."""

import json
import math
from dataclasses import dataclass, field

from bugs import Model, Values, flatten
from programs import thinned

LIKELIHOOD = ("the log likelihood",)
PRIOR = ("the log prior",)
# Any function of the unknowns and the data will do as a test quantity, so a part of a sum will.
MOST_TERMS = 30


@dataclass
class Design:
    """What is seen of a model. It may depend on data but not on unknowns, so it is ignorable."""

    model: Model
    observed: set
    monitors: list
    # By array, another of the same shape: an element is seen only where the other's is 0.
    censored: dict = field(default_factory=dict)


class Problem:
    def __init__(self, design, rng):
        self.model, self.monitors = design.model, design.monitors
        self.truth = self.model.simulate(rng)
        self.seen = {
            key: value
            for key, value in self.truth.items()
            if key in design.observed
            and not (key[0] in design.censored and self.truth[design.censored[key[0]], *key[1:]])
        }
        self.data = self.model.constants | self.seen
        self.unknowns = {
            key: value
            for key, value in self.truth.items()
            if self.model.definitions[key].law and key not in self.seen
        }
        self.reported = [k for k in self.truth if k[0] in self.monitors and k not in self.seen]
        self.nodes = {LIKELIHOOD: [], PRIOR: []}
        for node in self.model.stochastic:
            self.nodes[LIKELIHOOD if flatten(node.target)[0] in self.seen else PRIOR].append(node)
        self.nodes = {name: thinned(nodes, MOST_TERMS) for name, nodes in self.nodes.items()}

    def write(self, folder):
        (folder / "model.bug").write_text(self.model.text)
        (folder / "data.json").write_text(json.dumps(self.model.arrays(self.data)))

    def log_density(self, state):
        """Of the data and those unknowns that `state` has, by key."""
        known = self.data | state
        nodes = [node for node in self.model.stochastic if flatten(node.target)[0] in known]
        # The others may still be read, by a branch that is not taken or with a factor of zero.
        return Values(self.model, self.unknowns | known).total(nodes)

    def joint_quantities(self, draws, most):
        """Two sums of log densities, at `most` of the draws. Unlike the monitors, they show
        whether the unknowns go with the data and with each other."""
        keys = [key for key in self.reported if key in self.unknowns]
        found = {quantity: [] for quantity in self.nodes}
        for row in thinned(range(len(draws[keys[0]])), most):
            values = Values(self.model, self.data | {key: draws[key][row] for key in keys})
            for quantity, nodes in self.nodes.items():
                try:
                    # Rounded, so that equal sums tie whatever their order.
                    found[quantity].append(round(values.total(nodes), 8))
                except (ArithmeticError, ValueError):
                    found[quantity].append(math.nan)
        return found
