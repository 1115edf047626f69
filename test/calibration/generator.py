"""Random legal BUGS models, grown from the observations upwards.

Each argument of a distribution asks for an expression of some kind, and each leaf of that may add
a new unknown with its own prior. The forms that the compiler looks for are the most likely, and
their near misses come next. Priors are informative enough to keep every value moderate.
"""

import math
import random
from dataclasses import dataclass, field

from bugs import Model, elements, flatten
from problem import Design, Problem

REAL, POSITIVE, SHARE, BINARY, COUNT = "real", "positive", "share", "binary", "count"
LETTERS = {REAL: "b", POSITIVE: "s", SHARE: "p", BINARY: "z", COUNT: "n"}
# Plates of this many rows or more are compiled in another way.
LONG_PLATE = 500
MOST_REPORTED = 40


@dataclass(eq=False)
class Scope:
    """A nest of loops. An array in it has an element for each of `places`."""

    loops: tuple = ()
    index: tuple = ()
    places: list = field(default_factory=lambda: [()])
    outer: "Scope | None" = None
    # The upper limit of the last loop, if that is also the last index and starts at 1.
    last: str | None = None
    # By kind, the unknowns that can be read here.
    terms: dict = field(default_factory=dict)

    def at(self, name, *more):
        index = (*self.index, *more)
        return f"{name}[{', '.join(index)}]" if index else name


class Generator:
    def __init__(self, rng):
        self.rng = rng
        self.top = Scope()
        self.relations = []
        self.constants = {}
        # By array, the share of its elements that are data.
        self.seen = {}
        self.censored = {}
        self.names = 0
        # How many more arrays of unknowns may be added.
        self.budget = 0
        # Generalised linear mixed models are what INLA fits.
        self.linear = self.chance(0.2)
        self.discrete = not self.linear and self.chance(0.6)
        self.odd = 0 if self.linear else rng.choice([0, 0.3, 1, 2])

    def chance(self, p):
        return self.rng.random() < p

    def pick(self, *options):
        """Calls one of the pairs of weight and function."""
        weights, functions = zip(*options, strict=True)
        return self.rng.choices(functions, weights)[0]()

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def number(self, lower, upper):
        return round(self.rng.uniform(lower, upper), 2)

    def emit(self, scope, relation):
        self.relations.append((scope.loops, relation))

    # Data.

    def table(self, stem, value):
        name = self.name(stem)
        self.constants |= elements(name, value)
        return name

    def column(self, scope, make):
        name = self.name("x")
        self.constants |= {(name, *place): make() for place in scope.places}
        return scope.at(name)

    def fixed_value(self, kind):
        return {
            REAL: lambda: self.number(-1, 1),
            POSITIVE: lambda: self.number(0.6, 2.5),
            SHARE: lambda: self.number(0.2, 0.8),
            BINARY: lambda: self.rng.randint(0, 1),
            COUNT: lambda: self.rng.randint(1, 7),
        }[kind]()

    def covariate(self, kind, scope):
        # Repeated values and zeros let instances merge or drop out.
        levels = [self.fixed_value(kind) for _ in range(self.rng.choice([2, 3, 50, 50]))]
        if kind == REAL and self.chance(0.3):
            levels[0] = 0
        return self.column(scope, lambda: self.rng.choice(levels))

    def fixed(self, kind, scope):
        if self.chance(0.3):
            return self.covariate(kind, scope)
        value = 1 if kind == BINARY else self.fixed_value(kind)
        return f"({value})" if value < 0 else str(value)

    # Loops.

    def flat(self, size, outer=None):
        outer, counter = outer or self.top, self.name("i")
        last = self.table("N", size) if self.chance(0.3) else str(size)
        places = [(*place, k + 1) for place in outer.places for k in range(size)]
        loops = (*outer.loops, f"{counter} in 1:{last}")
        return Scope(loops, (*outer.index, counter), places, outer, last)

    def ragged(self, outer, lengths, last):
        counter = self.name("j")
        places = [(j + 1, k + 1) for j, length in enumerate(lengths) for k in range(length)]
        loops = (*outer.loops, f"{counter} in 1:{last}")
        return Scope(loops, (*outer.index, counter), places, outer, last)

    def rows(self):
        if self.chance(0.04):
            return self.flat(LONG_PLATE + self.rng.randint(0, 40))
        lengths = [self.rng.randint(1, 5) for _ in range(self.rng.randint(2, 6))]
        outer = self.flat(len(lengths))
        j, i = outer.index[0], self.name("i")
        places = [(k + 1,) for k in range(sum(lengths))]

        def by_offsets():
            starts = self.table("o", [1 + sum(lengths[:k]) for k in range(len(lengths) + 1)])
            loop = f"{i} in {starts}[{j}]:({starts}[{j} + 1] - 1)"
            return Scope((*outer.loops, loop), (i,), places, outer)

        def permuted():
            order = self.table("o", self.rng.sample(range(1, len(places) + 1), len(places)))
            index = self.rng.choice([f"{order}[{i}]", f"{len(places) + 1} - {i}"])
            return Scope((f"{i} in 1:{len(places)}",), (index,), places, self.top)

        return self.pick(
            (5, lambda: self.flat(self.rng.randint(1, 20))),
            (0.5, lambda: self.flat(self.rng.randint(30, 70))),
            (3, lambda: self.flat(self.rng.randint(2, 4), outer)),
            (1.5, lambda: self.ragged(outer, lengths, f"{self.table('N', lengths)}[{j}]")),
            (0.5, lambda: self.ragged(outer, range(1, len(lengths) + 1), j)),
            (1, by_offsets),
            (1, permuted),
            (0.5, lambda: self.top),
        )

    # Expressions.

    def expression(self, kind, scope):
        forms = {REAL: self.real, POSITIVE: self.positive, SHARE: self.share}
        if kind not in forms:
            return self.leaf(kind, scope)
        text = forms[kind](scope)
        return self.computed(scope, text) if self.chance(0.25) else text

    def computed(self, scope, text, link=None):
        node = scope.at(self.name("m"))
        self.emit(scope, f"{link}({node}) <- {text}" if link else f"{node} <- {text}")
        return node

    def fill(self, scope, *forms):
        """One of the pairs of weight and form. In a form, {real} is a new leaf, {Real} is data,
        {eta} is a predictor, and {real2} is another leaf; each may be used more than once."""
        generator = self

        class Leaves(dict):
            def __missing__(self, hole):
                kind = hole.rstrip("2")
                if kind == "eta":
                    self[hole] = generator.expression(REAL, scope)
                elif kind.islower():
                    self[hole] = generator.leaf(kind, scope)
                else:
                    self[hole] = generator.covariate(kind.lower(), scope)
                return self[hole]

        weights, texts = zip(*forms, strict=True)
        return self.rng.choices(texts, weights)[0].format_map(Leaves())

    def real(self, scope):
        terms = [self.term(scope) for _ in range(self.rng.choice([1, 1, 2, 2, 3]))]
        text = terms[0] + "".join(self.rng.choice([" + ", " + ", " - "]) + t for t in terms[1:])
        return f"({text})"

    def term(self, scope):
        if self.budget > 0 and self.chance(0.08):
            return self.reduction(scope)
        odd, discrete = 0.12 * self.odd, self.discrete
        return self.fill(
            scope,
            (5, "{real}"),
            (3, "{real} * {Real}"),
            (0.5, "{real} * {Binary}"),
            (0.5, "{real} / {Positive}"),
            (0.3, "({real} + {real} * {Real}) / 2"),
            (0.3, "ifelse({Real} > 0, {real}, {real2})"),
            (0.8 * discrete, "{binary} * {real}"),
            (0.3 * discrete, "(2 * {binary} - 1)"),
            (0.2 * discrete, "ifelse({binary} == 1, {real}, {real2})"),
            (0.2 * discrete, "0.2 * {count}"),
            (0.2 * discrete, "step({Count} - {count}) * {real}"),
            (0.1 * discrete, "equals({count}, 2) * {real}"),
            (0.1 * discrete, "max({binary}, {binary2}) * {real}"),
            (2 * odd, "{real} * {real2}"),
            (2 * odd, "{real} * {positive}"),
            (odd, "log({positive})"),
            (odd, "{positive}"),
            (odd, "logit({share})"),
            (odd, "{share} * {Real}"),
            (odd, "tanh({real})"),
            (odd, "0.3 * ({real} + 1)^2"),
            (odd, "abs({real} + 1)"),
            (odd, "max({real}, {Real})"),
            (odd, "min({real}, {real2})"),
            (odd, "step({Real} - {real}) * {real2}"),
            (odd, "ifelse({real} > 0, {real}, 0.5 * {real})"),
            (odd, "0.5 * round({real})"),
        )

    def positive(self, scope):
        if self.chance(0.7 if self.linear and scope.index else 0.15):
            return self.computed(scope, f"0.5 * {self.real(scope)}", "log")
        odd = 0.15 * self.odd
        return self.fill(
            scope,
            (5, "{positive}"),
            (2, "({positive} * {Positive})"),
            (1, "exp(0.5 * {eta})"),
            (0.7, "({positive} * exp(0.4 * {eta}))"),
            (0.7, "({positive} * {positive2})"),
            (0.7, "pow({positive} + 0.2, -2)"),
            (0.5, "(1 / {positive})"),
            (0.4 * self.discrete, "({binary} * {positive} + (1 - {binary}) * {positive2})"),
            (0.2 * self.discrete, "pow({positive}, {binary})"),
            (0.2 * self.discrete, "(0.5 + 0.3 * {count})"),
            (2 * odd, "({positive} + {Positive})"),
            (odd, "({positive} + {positive2})"),
            (odd, "({positive} / {positive2})"),
            (odd, "sqrt({positive})"),
            (odd, "pow({positive}, {Share})"),
            (odd, "pow({Positive}, {real})"),
            (odd, "(3 * {share})"),
            (odd, "max({positive}, 1)"),
            (odd, "log(1 + exp({eta}))"),
        )

    def share(self, scope):
        if self.chance(0.9 if self.linear else 0.25):
            link = self.rng.choice(["logit", "logit", "probit", "cloglog"])
            return self.computed(scope, f"0.5 * {self.real(scope)}", link)
        odd = 0.2 * self.odd
        return self.fill(
            scope,
            (5, "{share}"),
            (1, "(1 - {share})"),
            (1, "ilogit({eta})"),
            (0.3, "(1 / (1 + exp(-{eta})))"),
            (0.3, "phi(0.5 * {eta})"),
            (0.7, "({share} * {share2})"),
            (0.3, "ifelse({Binary} == 1, {share}, 1 - {share})"),
            (0.7 * self.discrete, "({binary} * {share} + (1 - {binary}) * {share2})"),
            (0.3 * self.discrete, "(1 - 0.9 * pow(1 - {share}, {count}))"),
            (odd, "({share} * {Share})"),
            (odd, "({share} * (1 - {share}))"),
            (odd, "pow({share}, {Positive})"),
            (odd, "(1 - exp(-{positive}))"),
            (odd, "({positive} / ({positive} + {positive2}))"),
            (odd, "max(0.05, min(0.95, 0.5 + 0.3 * {real}))"),
        )

    def reduction(self, scope):
        size = self.rng.choice([2, 3, 4, 12, 20])
        if self.discrete and self.chance(0.4):
            flags = f"{self.array(BINARY, self.flat(size))}[1:{self.group(scope, size)}]"
            return f"{self.rng.choice(['mean', 'max', 'prod'])}({flags})"
        vector = self.array(REAL, self.flat(size))
        weights = self.name("x")
        for place in scope.places:
            self.constants |= {(weights, *place, k + 1): self.number(-1, 1) for k in range(size)}
        return self.pick(
            (3, lambda: f"inprod({scope.at(weights, '')}, {vector}[]) / {round(size**0.5, 1)}"),
            (1, lambda: f"({vector}[{self.group(scope, size)}] - mean({vector}[]))"),
            (1, lambda: f"0.5 * sum({vector}[1:{self.group(scope, size)}])"),
        )

    # Unknowns.

    def leaf(self, kind, scope):
        known, outer = [], scope
        while outer:
            known, outer = known + outer.terms.get(kind, []), outer.outer
        if known and self.chance(0.2 if self.budget > 0 else 0.4):
            return self.rng.choice(known)
        if self.budget <= 0:
            return self.fixed(kind, scope)
        inner, short = scope is not self.top, len(scope.places) < LONG_PLATE
        whole = kind in (BINARY, COUNT)
        text = self.pick(
            (1 if whole else 5, lambda: self.unknown(kind, self.top)),
            (inner * 1.5, lambda: self.unknown(kind, scope.outer)),
            (
                inner * (3 if whole else 1) * (short or 0.2 * (kind == REAL)),
                lambda: self.unknown(kind, scope),
            ),
            (inner * 2, lambda: self.effect(kind, scope)),
            (bool(scope.last) * short * (3 if whole else 0.8), lambda: self.process(kind, scope)),
            (self.discrete * short * (0.3 if whole else 1.2), lambda: self.picked(kind, scope)),
            ((kind == REAL) * 0.6, lambda: self.from_normal_vector(scope)),
            ((kind == SHARE) * 0.4, lambda: f"{self.simplex(3)}[{self.group(scope, 3)}]"),
        )
        scope.terms.setdefault(kind, []).append(text)
        return text

    def array(self, kind, scope):
        self.budget -= 1
        name = self.name(LETTERS[kind])
        self.emit(scope, f"{scope.at(name)} ~ {self.prior(kind, scope)}")
        if len(scope.places) > 2 and self.chance(0.12):
            self.seen[name] = 0.4
        return name

    def unknown(self, kind, scope):
        node = scope.at(self.array(kind, scope))
        scope.terms.setdefault(kind, []).append(node)
        return node

    def group(self, scope, size):
        """An index from 1 to size that the data fix."""
        if self.chance(0.25):
            middle = self.table("g", [self.rng.randint(1, size) for _ in range(size + 2)])
            return f"{middle}[{self.group(scope, size + 2)}]"
        return self.column(scope, lambda: self.rng.randint(1, size))

    def effect(self, kind, scope):
        size = self.rng.choice([2, 3, 4, 5, 9])
        groups = self.flat(size)
        if kind == REAL and self.chance(0.2):
            # A corner constraint: one array with elements of two roles.
            name, k = self.name("b"), groups.index[0]
            self.budget -= 1
            self.emit(groups, f"{name}[{k} + 1] ~ {self.prior(kind, groups)}")
            first = self.rng.choice(["0", f"-sum({name}[2:{size + 1}]) / {size}"])
            self.emit(self.top, f"{name}[1] <- {first}")
            return f"{name}[{self.group(scope, size + 1)}]"
        if self.chance(0.15):
            name = self.process(kind, groups).partition("[")[0]
        else:
            name = self.array(kind, groups)
        return f"{name}[{self.group(scope, size)}]"

    def picked(self, kind, scope):
        """An element under a stochastic index."""
        size = self.rng.choice([2, 2, 3])
        if size == 2 and self.chance(0.5):
            index = f"{self.leaf(BINARY, scope)} + 1"
        else:
            index = self.category(self.rng.choice([scope, scope, scope.outer or scope]), size)
        if self.chance(0.2):
            return f"{self.table('x', [self.fixed_value(kind) for _ in range(size)])}[{index}]"
        components = self.flat(size)
        if self.chance(0.15):
            other = self.rng.choice([self.group(scope, 2), f"2 - {self.leaf(BINARY, scope)}"])
            return f"{self.array(kind, self.flat(2, components))}[{index}, {other}]"
        if kind == REAL and self.chance(0.1):
            name = self.name("v")
            self.normal_vectors(components, 2, name)
            return f"{name}[{index}, {self.group(scope, 2)}]"
        if self.chance(0.2):
            name = self.computed(components, self.expression(kind, components)).partition("[")[0]
            return f"{name}[{index}]"
        name = self.array(kind, components)
        if self.chance(0.1) and name not in self.seen:
            ordered = self.name("m")
            self.emit(self.top, f"{ordered}[1:{size}] <- sort({name}[])")
            name = ordered
        return f"{name}[{index}]"

    def simplex(self, size, scope=None):
        """The name of an array with a last index for the shares."""
        scope = scope or self.top
        self.budget -= 1
        name = self.name("w")
        alpha = self.table("x", [self.number(1, 4) for _ in range(size)])
        if self.chance(0.15):
            shares = self.flat(size)
            text = f"{shares.at(alpha)} * (0.5 + {self.leaf(POSITIVE, shares)})"
            alpha = self.computed(shares, text).partition("[")[0]
        self.emit(scope, f"{scope.at(name, f'1:{size}')} ~ ddirch({alpha}[])")
        return name

    def weights(self, scope, size):
        def computed():
            name = self.name("w")
            for k in range(size):
                self.emit(scope, f"{scope.at(name, str(k + 1))} <- {self.positive(scope)}")
            return scope.at(name, f"1:{size}")

        def by_row(index):
            return f"{self.simplex(size, self.flat(2))}[{index}, ]"

        free = self.budget > 0
        return self.pick(
            (1, lambda: self.table("x", [self.number(0.3, 1) for _ in range(size)]) + "[]"),
            (3 * free, lambda: self.simplex(size) + "[]"),
            (free, lambda: by_row(self.group(scope, 2))),
            (free * self.discrete, lambda: by_row(self.leaf(BINARY, scope) + " + 1")),
            (free, computed),
            (0.3 * free, lambda: f"{self.simplex(size + 1)}[2:{size + 1}]"),
        )

    def category(self, scope, size):
        self.budget -= 1
        name = self.name("k")
        if scope.last and self.chance(0.4):
            first, later, before = self.steps(scope)
            moves = self.simplex(size, self.flat(size))
            self.emit(scope.outer, f"{first(name)} ~ dcat({self.weights(scope.outer, size)})")
            self.emit(later, f"{scope.at(name)} ~ dcat({moves}[{before(name)}, ])")
        else:
            self.emit(scope, f"{scope.at(name)} ~ dcat({self.weights(scope, size)})")
        if len(scope.places) > 2 and self.chance(0.2):
            self.seen[name] = 0.3
        return scope.at(name)

    def steps(self, scope):
        """For a recurrence: its first element, the loops for the rest, and the element before."""
        counter = scope.index[-1]
        loops = (*scope.outer.loops, f"{counter} in 2:{scope.last}")
        return (
            lambda name: scope.outer.at(name, "1"),
            Scope(loops, scope.index),
            lambda name: scope.outer.at(name, f"{counter} - 1"),
        )

    def process(self, kind, scope):
        self.budget -= 1
        name, helper = self.name(LETTERS[kind]), self.name("m")
        first, later, before = self.steps(scope)
        self.emit(scope.outer, f"{first(name)} ~ {self.prior(kind, scope.outer)}")
        forms = {
            REAL: [
                (3, "~ dnorm(@, 4 * {positive})"),
                (3, "~ dnorm({share} * @ + 0.3 * {real}, 2 * {positive})"),
                (1, "<- {share} * @ + 0.5 * {real}"),
                (self.odd / 2, "~ dnorm(@, 4 * {positive}) T(@ - 0.3, )"),
                (self.odd, "~ dnorm(tanh(@), 2 * {positive})"),
                (self.odd / 2, "~ dt(0.8 * @, 4, 5)"),
            ],
            POSITIVE: [
                (1, "~ dlnorm(0.7 * log(@), 8 * {positive})"),
                (1, "~ dgamma(6, 3 + 2 * @)"),
                (1, "<- 0.3 * {positive} + {share} * @"),
            ],
            SHARE: [(1, "~ dbeta(2 + 3 * @, 3)"), (1, "<- 0.1 + 0.8 * @ * {share}")],
            BINARY: [
                (3, "~ dbern(@ * {share})"),
                (3, "~ dbern(@ * {share} + (1 - @) * {share2})"),
                (1, "~ dbern(ilogit({real} + @))"),
                (1, "<- max(@, {binary})"),
            ],
            COUNT: [(1, "~ dbin(0.5 + 0.5 * {share}, @)"), (1, "~ dpois(0.4 * @ + {positive})")],
        }[kind]
        step = self.fill(scope, *forms)
        previous = before(name)
        if self.chance(0.4):
            # The statements form a cycle, though their elements do not.
            shifted = self.chance(0.5)
            source = scope.at(name) if shifted else previous
            self.emit(scope if shifted else later, f"{scope.at(helper)} <- {source}")
            previous = before(helper) if shifted else scope.at(helper)
        self.emit(later, f"{scope.at(name)} {step.replace('@', previous)}")
        if step[0] == "~" and self.chance(0.2):
            self.seen[name] = self.rng.choice([0.3, 0.8])
        return scope.at(name)

    def normal_vectors(self, scope, size, name):
        mean, precision = self.name("m"), self.name("W")
        rate = [[2.5 if j == k else 0.6 for k in range(size)] for j in range(size)]
        law = self.rng.choice(4 * ["dmnorm({}, {})"] + ["dmnorm.vcov({}, {})", "dmt({}, {}, 6)"])
        if self.budget > 0 and self.chance(0.6):
            self.budget -= 1
            wishart = f"dwish({self.table('x', rate)}[, ], {size + 4})"
            self.emit(self.top, f"{precision}[1:{size}, 1:{size}] ~ {wishart}")
        elif self.chance(0.5):
            scale, rows = self.leaf(POSITIVE, self.top), self.flat(size)
            cells = self.flat(size, rows)
            self.emit(
                cells, f"{cells.at(precision)} <- {scale} * {cells.at(self.table('x', rate))}"
            )
        else:
            precision = self.table("x", rate)
        if precision[0] == "W" and self.chance(0.15):
            other, whole = self.name("W"), f"[1:{size}, 1:{size}]"
            self.emit(self.top, f"{other}{whole} <- inverse({precision}[, ])")
            precision = other
        where = self.rng.choice([scope, self.top])
        for k in range(size):
            self.emit(where, f"{where.at(mean, str(k + 1))} <- {self.term(where)}")
        means = where.at(mean, f"1:{size}")
        if self.discrete and self.budget > 0 and self.chance(0.3):
            table = self.array(REAL, self.flat(size, self.flat(2)))
            means = f"{table}[{self.leaf(BINARY, scope)} + 1, ]"
        law = law.format(means, f"{precision}[, ]")
        self.emit(scope, f"{scope.at(name, f'1:{size}')} ~ {law}")

    def from_normal_vector(self, scope):
        self.budget -= 1
        size, name = self.rng.choice([2, 2, 3]), self.name("v")
        if self.chance(0.5):
            self.normal_vectors(self.top, size, name)
            return f"{name}[{self.group(scope, size)}]"
        self.normal_vectors(self.flat(3), size, name)
        group = self.group(scope, 3)
        return f"({name}[{group}, 1] + {name}[{group}, 2] * {self.covariate(REAL, scope)})"

    def prior(self, kind, scope):
        nested = self.chance(0.15 if scope is self.top else 0.6) or kind in (BINARY, COUNT)

        def given(kind):
            return self.expression(kind, scope) if nested else self.fixed(kind, scope)

        def location():
            return given(REAL) if self.chance(0.6) else "0"

        shape = self.number(3, 8)
        laws = {
            REAL: [
                (8, lambda: f"dnorm({location()}, 2 * {given(POSITIVE)})"),
                (1, lambda: f"dnorm({location()}, {given(POSITIVE)}){self.bounds(REAL)}"),
                (0.7, lambda: f"dunif({self.number(-2, -0.5)}, {given(POSITIVE)})"),
                (0.4, lambda: f"dt({location()}, 2 * {given(POSITIVE)}, 6)"),
                (0.3, lambda: f"dlogis({location()}, 2 + {given(POSITIVE)})"),
                (0.3, lambda: f"ddexp({location()}, 1 + {given(POSITIVE)})"),
                (0.3, lambda: f"dnorm(0, 1) T({self.leaf(REAL, scope)} - 1, )"),
            ],
            POSITIVE: [
                (5, lambda: f"dgamma({shape}, 3 * {given(POSITIVE)})"),
                (1, lambda: "dgamma({0}, {0})".format(f"2 + 2 * {given(POSITIVE)}")),
                (1, lambda: f"dgamma({shape}, 3 * {given(POSITIVE)}){self.bounds(POSITIVE)}"),
                (1, lambda: f"dlnorm(0.4 * {location()}, {shape})"),
                (1, lambda: f"dunif(0.4, 1 + {given(POSITIVE)})"),
                (0.7, lambda: f"dnorm(1, {given(POSITIVE)}) T(0.2, )"),
                (0.3, lambda: f"dexp({given(POSITIVE)}) T(0.3, 3)"),
                (0.3, lambda: f"dweib(3, {given(POSITIVE)})"),
                (0.2, lambda: f"dpar({shape + 2}, {given(POSITIVE)})"),
            ],
            SHARE: [
                (4, lambda: f"dbeta(1 + {given(POSITIVE)}, 1 + {given(POSITIVE)})"),
                (1, lambda: "dbeta(1 + 5 * {0}, 6 - 5 * {0})".format(given(SHARE))),
                (1, lambda: f"dbeta(2, 1 + {given(POSITIVE)}){self.bounds(SHARE)}"),
                (2, lambda: self.rng.choice(["dunif(0, 1)", "dunif(0.1, 0.8)"])),
            ],
            BINARY: [
                (3, lambda: f"dbern({given(SHARE)})"),
                (0.5, lambda: f"dbern({given(SHARE)} * {self.leaf(BINARY, scope)})"),
            ],
            COUNT: [
                (3, lambda: f"dpois(3 * {given(POSITIVE)})"),
                (0.4, lambda: f"dbin(0.4 * {given(SHARE)}, 25)"),
                (0.4, lambda: f"dpois(3 * {given(POSITIVE)} * {self.leaf(BINARY, scope)})"),
                (0.4, lambda: f"dbin({given(SHARE)}, {self.leaf(COUNT, scope)})"),
                (0.7, lambda: f"dpois(2 * {given(POSITIVE)}){self.bounds(COUNT)}"),
                (2, lambda: f"dbin({given(SHARE)}, {self.fixed(COUNT, scope)})"),
                (0.7, lambda: f"dnegbin(0.3 + 0.6 * {given(SHARE)}, 3)"),
            ],
        }
        return self.pick(*laws[kind][: 1 if self.linear and kind == REAL else None])

    def bounds(self, kind):
        lower, upper = {
            REAL: (self.number(-1.5, 0), self.number(0.5, 2)),
            POSITIVE: (self.number(0.2, 0.8), self.number(1.5, 3)),
            SHARE: (self.number(0.1, 0.3), self.number(0.6, 0.9)),
            COUNT: (self.rng.randint(1, 2), self.rng.randint(3, 6)),
        }[kind]
        return self.rng.choice([f" T({lower}, )", f" T(, {upper})", f" T({lower}, {upper})"])

    # Observations.

    def observe(self, scope):
        name = self.name("y")
        self.seen[name] = self.rng.choice([1, 1, 1, 0.8])
        self.pick(
            (12, lambda: self.observe_scalars(scope, name)),
            (1, lambda: self.emit(scope, f"{scope.at(name)} ~ dcat({self.weights(scope, 3)})")),
            (0.6, lambda: self.observe_multinomial(scope, name)),
            (0.8, lambda: self.normal_vectors(scope, 2, name)),
            (0.4, lambda: self.observe_total(name)),
            (0.4, lambda: self.observe_order(name)),
        )

    def observe_scalars(self, scope, name):
        def given(kind):
            return self.expression(kind, scope)

        def plain(kind):
            return self.leaf(kind, scope)

        def trials():
            return plain(COUNT) if self.discrete and self.chance(0.6) else self.fixed(COUNT, scope)

        def switch():
            return f"{plain(BINARY)} * " if self.discrete and self.chance(0.5) else ""

        kind, law = self.pick(
            (6, lambda: (REAL, f"dnorm({given(REAL)}, {given(POSITIVE)})")),
            (0.7, lambda: (REAL, f"dt({given(REAL)}, {plain(POSITIVE)}, 4)")),
            (0.4, lambda: (REAL, f"dlogis({given(REAL)}, {plain(POSITIVE)})")),
            (0.3, lambda: (REAL, f"ddexp({given(REAL)}, {plain(POSITIVE)})")),
            (0.3, lambda: (None, f"dunif(-{plain(POSITIVE)}, {given(POSITIVE)})")),
            (1, lambda: (POSITIVE, f"dexp({given(POSITIVE)})")),
            (1, lambda: (POSITIVE, f"dgamma(1 + {plain(POSITIVE)}, {given(POSITIVE)})")),
            (1, lambda: (POSITIVE, f"dweib(0.7 + {plain(POSITIVE)}, {given(POSITIVE)})")),
            (0.7, lambda: (POSITIVE, f"dlnorm(0.5 * {given(REAL)}, 2 * {plain(POSITIVE)})")),
            (0.5, lambda: (SHARE, "dbeta(1 + 5 * {0}, 6 - 5 * {0})".format(given(SHARE)))),
            (3, lambda: (BINARY, f"dbern({switch()}{given(SHARE)})")),
            (3, lambda: (None, f"dbin({switch()}{given(SHARE)}, {trials()})")),
            (2, lambda: (COUNT, f"dpois(2 * {given(POSITIVE)})")),
            (0.5, lambda: (None, f"dpois(15 * {given(POSITIVE)})")),
            (0.5 * self.discrete, lambda: (None, f"dpois({plain(COUNT)} * {given(POSITIVE)})")),
            (1, lambda: (None, f"dpois({switch()}2 * {given(POSITIVE)})")),
            (0.5, lambda: (COUNT, f"dnegbin(0.2 + 0.7 * {given(SHARE)}, 1 + {plain(POSITIVE)})")),
        )
        node = scope.at(name)
        if kind not in (None, BINARY) and self.chance(0.12):
            law += self.bounds(kind)
        self.emit(scope, f"{node} ~ {law}")
        short = len(scope.places) < LONG_PLATE
        if kind in (REAL, POSITIVE, COUNT) and self.chance(0.18 if short else 0.05):
            self.coarsen(scope, name, kind)
        elif kind in (REAL, BINARY) and self.chance(0.5):
            scope.terms.setdefault(kind, []).append(node)

    def coarsen(self, scope, name, kind):
        node, sign = scope.at(name), self.name("c")
        self.seen[sign] = 1
        if self.chance(0.6):
            self.censored[name] = sign
            law = f"dinterval({node}, {self.fixed(kind, scope)})"
        else:
            del self.seen[name]
            cuts = self.table("x", sorted({self.fixed_value(kind) for _ in range(3)}))
            rounded = kind != COUNT and self.chance(0.3)
            law = f"dround({node}, 0)" if rounded else f"dinterval({node}, {cuts}[])"
        self.emit(scope, f"{scope.at(sign)} ~ {law}")

    def observe_multinomial(self, scope, name):
        self.seen[name] = 1
        law = f"dmulti({self.weights(scope, 3)}, {self.fixed(COUNT, scope)})"
        self.emit(scope, f"{scope.at(name, '1:3')} ~ {law}")

    def observe_total(self, name):
        scope = self.flat(self.rng.randint(1, 3))
        kind = self.rng.choice([COUNT, COUNT, REAL])
        parts = [self.array(kind, scope) for _ in range(self.rng.randint(2, 3))]
        for part in parts:
            self.seen.pop(part, None)
        self.seen[name] = 1
        self.emit(scope, f"{scope.at(name)} ~ dsum({', '.join(map(scope.at, parts))})")

    def observe_order(self, name):
        kind = self.rng.choice([REAL, POSITIVE, SHARE])
        a, b = self.unknown(kind, self.top), self.leaf(kind, self.top)
        self.seen[name] = 1
        law = self.rng.choice([f"dbern(step({a} - {b}))", f"dinterval({a}, {b})"])
        self.emit(self.top, f"{name} ~ {law}")

    def derive(self, scope):
        """Nodes that inform nothing. They show whether the unknowns of a draw belong together."""
        terms = [t for ts in (scope.terms | self.top.terms).values() for t in ts]
        if not terms:
            return
        a, b = self.rng.choices(terms, k=2)
        node = scope.at(self.name("d"))
        forms = [f"<- {a} * {b}", f"<- step({a} - {b} + 0.001)", f"~ dnorm({a} - {b}, 4)"]
        self.emit(scope, f"{node} {self.rng.choice(forms)}")
        if scope.last and scope.outer is self.top:
            self.emit(self.top, f"{self.name('d')} <- sum({node.partition('[')[0]}[])")

    # The whole model.

    def text(self):
        """The relations in any order; neighbours share the loops that they have in common."""
        self.rng.shuffle(self.relations)
        if self.chance(0.7):
            self.relations.sort(key=lambda relation: relation[0])
        lines, opened = [], ()
        for loops, relation in [*self.relations, ((), "")]:
            while opened != loops[: len(opened)]:
                opened = opened[:-1]
                lines.append("  " * len(opened) + "}")
            for loop in loops[len(opened) :]:
                lines.append("  " * len(opened) + f"for ({loop}) {{")
                opened += (loop,)
            lines.append("  " * len(opened) + relation)
        return "\n".join(lines[:-1])

    def design(self):
        scope = self.rows()
        for _ in range(self.rng.choice([1, 1, 2, 2, 3])):
            self.budget = max(self.budget, 0) + self.rng.randint(1, 4)
            self.observe(scope)
            if self.chance(0.4):
                self.derive(scope)
            if self.chance(0.5):
                scope = self.rows()
        model = Model(self.text(), self.constants)
        observed, sizes = set(), {}
        for key, node in model.definitions.items():
            if node.law and self.chance(self.seen.get(key[0], 0)):
                observed.add(key)
            if key not in observed or key[0] in self.censored:
                sizes[key[0]] = sizes.get(key[0], 0) + 1
        # What is monitored decides what is integrated out, and what is drawn again.
        monitors, room = [], MOST_REPORTED
        for name in sorted(sizes, key=lambda name: (name[0] == "m", sizes[name])):
            if sizes[name] <= room and self.chance({"m": 0.3, "y": 0.4}.get(name[0], 0.9)):
                monitors.append(name)
                room -= sizes[name]
        return Design(model, observed, monitors, self.censored)


def generate(seed):
    """The first problem from the seed that has moderate data and something to estimate."""
    rng = random.Random(seed)
    while True:
        try:
            problem = Problem(Generator(rng).design(), rng)
            if (
                problem.seen
                and problem.unknowns.keys() & set(problem.reported)
                and all(abs(x) < 100 for x in flatten(list(problem.seen.values())))
                and math.isfinite(problem.log_density(problem.unknowns))
            ):
                return problem
        except (ArithmeticError, ValueError):
            continue
