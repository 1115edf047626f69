"""A model for each sampler, transformation and INLA strategy, with what its plan must say.

Unless a case says otherwise, the arrays whose names start with y are the data, and every other
stochastic array is monitored. Data are few, so that a wrong prior term shows.
"""

import math
import re
from functools import cached_property

from bugs import Model, elements, flatten
from problem import Design

CONSTANTS = {
    "x": [round(math.sin(2.4 * k), 2) for k in range(1, 41)],
    "t": [round(1.2 + math.cos(1.7 * k) * 0.8, 2) for k in range(1, 41)],
    "g": [1 + k * k % 7 % 4 if k % 5 else 4 for k in range(40)],
    "alpha": [1.5, 2, 1],
    "origin": [0.5, -0.5],
    "R": [[2, 0.7], [0.7, 3]],
    "cuts": [-0.5, 0.3, 1.2],
}


class Case:
    def __init__(self, relations, plan, options="--method=mcmc", *, censored=None, unwatched=()):
        """`plan` has regular expressions. An option without dashes is one for --sampler."""
        self.relations = "\n".join(map(str.strip, relations.splitlines()))
        self.plan, self.censored, self.unwatched = plan, censored or {}, unwatched
        self.wishes = [word if word[0] == "-" else f"--sampler={word}" for word in options.split()]

    @cached_property
    def design(self):
        constants = {}
        for name in CONSTANTS.keys() & set(re.findall(r"\w+", self.relations)):
            constants |= elements(name, CONSTANTS[name])
        model = Model(self.relations, constants)
        keys = [key for node in model.stochastic for key in flatten(node.target)]
        names = dict.fromkeys(key[0] for key in keys)
        monitors = [name for name in names if name[0] != "y" and name not in self.unwatched]
        return Design(model, {key for key in keys if key[0][0] == "y"}, monitors, self.censored)

    @property
    def options(self):
        return [*self.wishes, f"--monitor={','.join(self.design.monitors)}"]

    def is_followed_by(self, fit):
        return all(re.search(pattern, fit.plan) for pattern in self.plan)


# Every kind of bound on a scalar.
BOUNDED = """a ~ dnorm(0.5, 2); s ~ dgamma(2, 2); p ~ dbeta(2, 1.5); r ~ dnorm(0, 1) T(, 0.5)
    for (i in 1:3) { y[i] ~ dt(a + r * x[i], s, 5); y2[i] ~ dbern(p * ilogit(a + 1)) }"""

VECTORS = """w[1:3] ~ ddirch(alpha[]); W[1:2, 1:2] ~ dwish(R[, ], 4)
    for (i in 1:3) { y[i] ~ dpois(4 * w[i] + W[1, 1]); y2[i, 1:2] ~ dmt(origin[], W[, ], 5) }"""

NORMAL_GROUPS = """a ~ dnorm(0, 1); tau ~ dgamma(3, 2); s ~ dunif(0.4, 1.5)
    for (j in 1:4) { u[j] ~ dnorm(a, tau) }
    for (i in 1:12) { y[i] ~ dnorm(u[g[i]], 1 / s^2) }"""

COUNT_GROUPS = """a ~ dnorm(1.5, 4); b ~ dnorm(0, 4); tau ~ dgamma(6, 1)
    for (j in 1:4) { u[j] ~ dnorm(0, tau) }
    for (i in 1:16) { y[i] ~ dpois(exp(a + b * x[i] + u[g[i]])) }"""

MIXTURE = """w[1:3] ~ ddirch(alpha[]); s ~ dlnorm(0, 4)
    for (j in 1:3) { m[j] ~ dnorm(j - 2, 4) }
    for (i in 1:6) { z[i] ~ dcat(w[]); y[i] ~ dnorm(m[z[i]], s) }"""

# States tend to last, so each says much of the next.
HIDDEN_CHAIN = """s ~ dlnorm(0, 4)
    for (j in 1:3) {
      for (k in 1:3) { weight[j, k] <- 1 + 8 * equals(j, k) }
      P[j, 1:3] ~ ddirch(weight[j, ])
    }
    z[1] ~ dcat(alpha[])
    for (i in 2:7) { z[i] ~ dcat(P[z[i - 1], ]) }
    for (i in 1:7) { y[i] ~ dnorm(z[i], s) }"""

LATENT_COUNTS = """a ~ dnorm(1.2, 9); p ~ dbeta(4, 4)
    for (i in 1:4) { n[i] ~ dpois(exp(a)); for (j in 1:2) { y[i, j] ~ dbin(p, n[i]) } }"""

SURVIVAL = """a ~ dnorm(0, 4); b ~ dnorm(0, 4); s ~ dgamma(8, 6)
    for (i in 1:%d) { y[i] ~ dweib(s, exp(a + b * x[i])); yc[i] ~ dinterval(y[i], t[i]) }"""


def every(kind, names):
    return " ".join(f"{name}={kind}" for name in names.split())


SAMPLERS = {
    "conjugate-normal": Case(
        """for (j in 1:4) { m[j] ~ dnorm(0.5, 2) }
        for (i in 1:6) { y[i] ~ dnorm(1 + x[i] * m[g[i]], 3 * t[i]) }""",
        ["m: conjugate Gibbs, normal"],
    ),
    "conjugate-gamma": Case(
        """s ~ dgamma(1.5, 2); r ~ dexp(1)
        for (i in 1:2) {
          y[i] ~ dnorm(1, s * t[i]); y2[i] ~ dpois(r * t[i]); y3[i] ~ dweib(2, r)
        }""",
        ["s: conjugate Gibbs, gamma", "r: conjugate Gibbs, gamma"],
    ),
    "conjugate-beta": Case(
        """p ~ dbeta(1.5, 2); q ~ dunif(0, 1)
        y ~ dbin(p, 3); y2 ~ dnegbin(p, 2); y3 ~ dbin(1 - q, 4)""",
        ["p: conjugate Gibbs, beta", "q: conjugate Gibbs, beta"],
    ),
    "conjugate-dirichlet": Case(
        """for (j in 1:4) { w[j, 1:3] ~ ddirch(alpha[]) }
        for (i in 1:6) { y[i] ~ dcat(w[g[i], ]) }
        y2[1:3] ~ dmulti(w[1, ], 4)""",
        ["w: conjugate Gibbs, Dirichlet"],
    ),
    "conjugate-wishart": Case(
        """W[1:2, 1:2] ~ dwish(R[, ], 3)
        for (i in 1:3) { y[i, 1:2] ~ dmnorm(origin[], W[, ]) }""",
        ["W: conjugate Gibbs, Wishart"],
    ),
    "conjugate-truncated": Case(
        """m ~ dnorm(0, 1) T(-0.3, 1); s ~ dgamma(2, 1) T(1, ); p ~ dbeta(2, 2) T(, 0.5)
        for (i in 1:2) { y[i] ~ dnorm(m, s); y2[i] ~ dbern(p) }""",
        ["m: conjugate Gibbs, normal", "s: conjugate Gibbs, gamma", "p: conjugate Gibbs, beta"],
    ),
    "conjugate-linked": Case(
        """u[1] ~ dnorm(0, 1)
        for (i in 2:5) { u[i] ~ dnorm(0.8 * u[i - 1], 2) }
        for (i in 1:5) { y[i] ~ dnorm(u[i], 1) }""",
        [r"u\[i\]: conjugate Gibbs, normal"],
        "u=conjugate",
    ),
    "block": Case(NORMAL_GROUPS, ["one joint normal draw of 5"], "a=block u=block s=slice"),
    "enumeration": Case(MIXTURE, ["z: enumeration"], "z=enumeration"),
    "joint-enumeration": Case(
        """for (j in 1:3) { z[j] ~ dbern(0.4) }
        a ~ dnorm(0, 2); y ~ dnorm(a + z[1] + z[2] - z[3], 4)""",
        ["z: enumeration"],
        "z=enumeration",
    ),
    "joint-states": Case(HIDDEN_CHAIN, ["one exact joint draw, by the forward"], "P=conjugate"),
    "slice": Case(BOUNDED, ["a: slice", "p: slice"], every("slice", "a s p r")),
    "slice-counts": Case(LATENT_COUNTS, ["n: slice"], "n=slice"),
    "metropolis": Case(BOUNDED, ["s: adaptive Metropolis"], every("metropolis", "a s p r")),
    "metropolis-counts": Case(LATENT_COUNTS, ["n: Metropolis|n: adaptive"], "n=metropolis"),
    "metropolis-vectors": Case(VECTORS, ["W: adaptive Metropolis"], every("metropolis", "w W")),
    "joint": Case(BOUNDED, ["Hastings on 4 values together"], every("joint", "a s p r")),
    "joint-vectors": Case(VECTORS, ["values together"], every("joint", "w W")),
    "nuts": Case(BOUNDED, ["NUTS on 4"], every("nuts", "a s p r")),
    "nuts-vectors": Case(VECTORS, ["NUTS on"], every("nuts", "w W")),
    # Each step changes the density that the other has last seen.
    "nuts-in-turn": Case(
        """a ~ dnorm(0, 1); b ~ dnorm(0, 1); z ~ dbern(0.5); s ~ dgamma(2, 1)
        for (i in 1:3) { y[i] ~ dnorm(a + b + z * x[i], 3 * s) }""",
        ["a: NUTS", "b: slice", "z: enumeration", "s: conjugate"],
        "a=nuts b=slice z=enumeration s=conjugate",
    ),
    "whitened": Case(BOUNDED, ["whitened Hamiltonian moves on 4"]),
    "whitened-vectors": Case(VECTORS, ["whitened Hamiltonian"]),
    "exchange-counts": Case(
        """r ~ dgamma(4, 1)
        for (i in 1:3) {
          n[i] ~ dpois(r * t[i]); k[i] ~ dbin(0.4, 5); y[i] ~ dsum(n[i], k[i])
        }""",
        ["keep each fixed total"],
    ),
    "exchange-reals": Case(
        "a ~ dgamma(2, 1); b ~ dlnorm(0, 2); c ~ dunif(0, 2); y ~ dsum(a, b, c)",
        ["keep each fixed total"],
    ),
    "exchange-multinomial": Case(
        """w[1:3] ~ ddirch(alpha[]); n[1:3] ~ dmulti(w[], 9)
        for (j in 1:3) { y[j] ~ dbin(0.5, n[j]) }""",
        ["keep each fixed total"],
    ),
}

TRANSFORMATIONS = {
    "merged-instances": Case(
        """for (j in 1:4) { b[j] ~ dnorm(0, 1) }
        for (i in 1:30) { y[i] ~ dbern(ilogit(b[g[i]])) }""",
        ["sufficient statistics of y.*: 4 in place of 30"],
    ),
    "factored-squares": Case(
        """a ~ dt(0, 1, 5); b ~ dnorm(0, 1); s ~ dunif(0.5, 2)
        for (i in 1:25) { y[i] ~ dnorm(a + b * x[i], t[i] * pow(s, -2)) }""",
        ["sufficient statistics of y.*: 3 in place of 25"],
    ),
    "summed-mixture": Case(MIXTURE, ["z is summed out over the states"]),
    "summed-occupancy": Case(
        """a ~ dnorm(0, 1); p ~ dbeta(3, 3)
        for (i in 1:10) { z[i] ~ dbern(ilogit(a + x[i])); y[i] ~ dbin(z[i] * p, 2) }""",
        ["z is summed out over the states"],
    ),
    "summed-chain": Case(HIDDEN_CHAIN, ["summed out by the forward algorithm"]),
    "summed-alike-chains": Case(
        """a ~ dnorm(1, 2); p ~ dbeta(3, 3)
        for (i in 1:8) {
          z[i, 1] <- 1
          for (j in 2:4) { z[i, j] ~ dbern(z[i, j - 1] * ilogit(a)); y[i, j] ~ dbern(z[i, j] * p) }
        }""",
        ["summed out by the forward algorithm.*are distinct"],
    ),
    "summed-tree": Case(
        """a ~ dnorm(0, 1); p ~ dbeta(3, 3)
        for (j in 1:4) { z[j] ~ dbern(p) }
        for (i in 1:8) { v[i] ~ dbern(ilogit(a + 3 * z[g[i]] - 1.5)); y[i] ~ dnorm(v[i], 2) }""",
        ["summed out by the forward algorithm"],
    ),
    "summed-histories": Case(
        """a ~ dnorm(0, 1)
        for (i in 1:3) {
          for (j in 1:3) { z[i, j] ~ dbern(ilogit(a + x[j])) }
          y[i] ~ dnorm(z[i, 1] + z[i, 2] * z[i, 3], 4)
        }""",
        ["summed out over the states of 3 small sets"],
    ),
    "summed-counts": Case(LATENT_COUNTS, ["n is summed out as a series"]),
    "gamma-effects": Case(
        """a ~ dlnorm(1, 4); b ~ dgamma(4, 3)
        for (i in 1:5) { r[i] ~ dgamma(a, b); y[i] ~ dpois(r[i] * t[i]) }""",
        ["r is summed out in closed form, as a gamma"],
    ),
    "beta-effects": Case(
        """a ~ dlnorm(1, 4); b ~ dlnorm(1, 4)
        for (i in 1:5) { p[i] ~ dbeta(a, b); y[i] ~ dbin(p[i], 4) }""",
        ["p is summed out in closed form, as a beta"],
    ),
    "censored-integrated": Case(
        SURVIVAL % 10, ["replaced by the probability of the interval"], censored={"y": "yc"}
    ),
    "censored-intervals": Case(
        """a ~ dnorm(0, 1); s ~ dgamma(4, 3)
        for (i in 1:8) { v[i] ~ dnorm(a, s); y[i] ~ dinterval(v[i], cuts[]) }""",
        ["replaced by the probability of the interval"],
        unwatched=["v"],
    ),
    "censored-sampled": Case(
        """a ~ dnorm(0, 1); s ~ dgamma(4, 3)
        for (i in 1:5) { v[i] ~ dlogis(a, s); y[i] ~ dinterval(v[i], cuts[]) }""",
        ["v: censored but sampled"],
    ),
    "truncated-data": Case(
        """a ~ dnorm(0, 2); s ~ dgamma(6, 6); r ~ dgamma(4, 3)
        for (i in 1:6) { y[i] ~ dnorm(a, s) T(-0.5, t[i]); y2[i] ~ dpois(r) T(1, ) }""",
        ["NUTS on 3"],
        every("nuts", "a s r"),
    ),
    "truncated-effects": Case(
        """a ~ dnorm(0, 2)
        for (i in 1:5) { u[i] ~ dnorm(a, 1) T(0, ); y[i] ~ dnorm(u[i], 2) }""",
        ["whitened Hamiltonian|NUTS on"],
    ),
    "bounds-from-children": Case(
        """s ~ dgamma(4, 2)
        for (i in 1:3) { y[i] ~ dunif(0, s) }""",
        ["s: conjugate Gibbs, gamma"],
    ),
    "order-constraint": Case(
        """a ~ dnorm(0, 1); b ~ dnorm(0, 1); y ~ dbern(step(a - b))
        y2 ~ dpois(exp(a)); y3 ~ dpois(exp(b))""",
        ["method: MCMC"],
    ),
    "whitened-normal-groups": Case(NORMAL_GROUPS, ["moves of tau, s carry the rest along"]),
    "whitened-count-groups": Case(COUNT_GROUPS, ["moves of tau carry the rest along"]),
    "whitened-autoregression": Case(
        """rho ~ dunif(-0.5, 0.9); tau ~ dgamma(4, 2); u[1] ~ dnorm(0, tau * (1 - rho^2))
        for (i in 2:8) { u[i] ~ dnorm(rho * u[i - 1], tau) }
        for (i in 1:8) { y[i] ~ dbin(ilogit(u[i]), 6) }""",
        ["moves of rho, tau carry the rest along"],
    ),
    "whitened-wishart": Case(
        """W[1:2, 1:2] ~ dwish(R[, ], 6)
        for (j in 1:4) { u[j, 1:2] ~ dmnorm(origin[], W[, ]) }
        for (i in 1:12) { y[i] ~ dnorm(u[g[i], 1] + u[g[i], 2] * x[i], 3) }""",
        ["moves of W carry the rest along"],
    ),
    "rescaled-effects": Case(
        COUNT_GROUPS, ["u is centred or non-centred"], every("nuts", "a b tau u")
    ),
}

INLA = {
    "inla-normal": Case(NORMAL_GROUPS, ["method: INLA", "design: grid"], "--method=inla"),
    "inla-corrected": Case(COUNT_GROUPS, ["method: INLA"], "--method=inla"),
    **{
        f"inla-{strategy}": Case(
            COUNT_GROUPS, ["method: INLA"], f"--method=inla --strategy={strategy}"
        )
        for strategy in ("gaussian", "simplified", "laplace")
    },
    "inla-censored": Case(
        SURVIVAL % 30,
        ["method: INLA", "replaced by the probability"],
        "--method=inla",
        censored={"y": "yc"},
    ),
    "inla-composite": Case(
        """for (j in 1:5) {
          tau[j] ~ dgamma(8, 4)
          for (i in 1:4) { u[j, i] ~ dnorm(0, tau[j]); y[j, i] ~ dnorm(u[j, i], 4) }
        }""",
        ["method: INLA", "design: composite"],
        "--method=inla",
    ),
}

CASES = SAMPLERS | TRANSFORMATIONS | INLA
