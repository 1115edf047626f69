"""A small BUGS interpreter that shares nothing with lacewing: it simulates a model, and finds
its log density.

It reads one relation to a line or between semicolons, with arithmetic on scalars only. An element
is known by its key, such as ("b", 1, 2).
"""

import ast
import functools
import itertools
import math
import re
from collections.abc import Callable
from typing import NamedTuple

from distributions import DISTRIBUTIONS, Distribution, dot, ilogit, inverse, phi

MOST_REJECTIONS = 20000

FUNCTIONS = {
    "abs": abs,
    "equals": lambda a, b: int(a == b),
    "exp": math.exp,
    "icloglog": lambda x: -math.expm1(-math.exp(x)),
    "ifelse": lambda condition, a, b: a if condition else b,
    "ilogit": ilogit,
    "inprod": dot,
    "inverse": inverse,
    "log": math.log,
    "logit": lambda p: math.log(p / (1 - p)),
    "max": max,
    "mean": lambda x: sum(x) / len(x),
    "min": min,
    "phi": phi,
    "pow": math.pow,
    "prod": math.prod,
    "round": lambda x: math.floor(x + 0.5),
    "sort": sorted,
    "sqrt": math.sqrt,
    "step": lambda x: int(x >= 0),
    "sum": sum,
    "tanh": math.tanh,
}
INVERSE_LINKS = {"log": "exp", "logit": "ilogit", "probit": "phi", "cloglog": "icloglog"}


def name_of(key):
    return key[0] + (f"[{','.join(map(str, key[1:]))}]" if key[1:] else "")


def flatten(value):
    return [x for part in value for x in flatten(part)] if isinstance(value, list) else [value]


def elements(name, value):
    """The keys and values of a number or of nested lists, without those that are None."""
    if not isinstance(value, list):
        return {} if value is None else {(name,): value}
    return {
        (name, k + 1, *key[1:]): x
        for k, part in enumerate(value)
        for key, x in elements(name, part).items()
    }


def nest(read, key, indices):
    """Nested lists of read(key), with a level for each index that is a range."""
    if not indices:
        return read(key)
    if isinstance(indices[0], range):
        return [nest(read, (*key, k), indices[1:]) for k in indices[0]]
    return nest(read, (*key, indices[0]), indices[1:])


def translate(node, counters):
    """Python for an expression, in which V is the Values."""

    def python(node):
        match node:
            case ast.Name(id=name) if name not in counters and name not in FUNCTIONS:
                return f"V[{name!r},]"
            case ast.Subscript(value=ast.Name(id=name), slice=inner):
                indices = inner.elts if isinstance(inner, ast.Tuple) else [inner]
                listed = ", ".join(map(python, indices))
                if any(isinstance(index, ast.Slice) for index in indices):
                    return f"V.block({name!r}, {listed})"
                return f"V[{name!r}, {listed}]"
            case ast.Slice(lower=None):
                return "None"
            case ast.Slice(lower=lower, upper=upper):
                return f"range(round({python(lower)}), round({python(upper)}) + 1)"
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return f"{name}({', '.join(map(python, arguments))})"
            case ast.BinOp(left=a, op=op, right=b) | ast.Compare(left=a, ops=[op], comparators=[b]):
                return f"({python(a)} {OPERATORS[type(op)]} {python(b)})"
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return f"(-{python(operand)})"
            case ast.Name() | ast.Constant():
                return ast.unparse(node)
        raise SyntaxError(ast.unparse(node))

    return python(node)


OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
OPERATORS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "=="}


@functools.lru_cache(maxsize=4096)
def compile_list(text, counters):
    """A function of the Values and the counters, for expressions or ranges between commas."""
    text = re.sub(r"(?<=[\[,])\s*(?=[\],])", ":", f"list[{text.replace('^', '**')}]")
    inner = ast.parse(text, mode="eval").body.slice
    parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
    body = ", ".join(translate(part, counters) for part in parts)
    return eval(f"lambda V, {', '.join(counters)}: [{body}]", dict(FUNCTIONS))


class Node(NamedTuple):
    # A key, or nested lists of them.
    target: tuple | list
    counters: tuple
    arguments: Callable
    # None for a computed node.
    law: Distribution | None
    bounds: Callable | None


class Unavailable(LookupError):
    """An element has no value, and cannot be computed from those that have."""


class Values(dict):
    """Computes missing elements on demand, and draws them too if it has a generator."""

    def __init__(self, model, known, rng=None):
        super().__init__(known)
        self.model, self.rng = model, rng

    def block(self, name, *indices):
        whole = self.model.ranges(name) if None in indices else indices
        indices = [a if a is not None else b for a, b in zip(indices, whole, strict=True)]
        return nest(self.__getitem__, (name,), indices)

    def __missing__(self, key):
        node = self.model.definitions.get(key)
        if not node or (node.law and not self.rng):
            raise Unavailable(key)
        arguments = node.arguments(self, *node.counters)
        value = self.draw(node, arguments) if node.law else arguments[0]
        if isinstance(value, list):
            self.update(zip(flatten(node.target), flatten(value), strict=True))
        else:
            self[key] = value
        return self[key]

    def draw(self, node, arguments):
        lower, upper = node.bounds(self, *node.counters) if node.bounds else (None, None)
        for _ in range(MOST_REJECTIONS):
            value = node.law.draw(self.rng, *arguments)
            if (lower is None or value >= lower) and (upper is None or value <= upper):
                return value
        raise OverflowError("the bounds leave too little mass")

    def read(self, target):
        return [self.read(part) for part in target] if isinstance(target, list) else self[target]

    def log_density(self, node):
        x, arguments = self.read(node.target), node.arguments(self, *node.counters)
        if not node.bounds:
            return node.law.log_density(x, *arguments)
        lower, upper = node.bounds(self, *node.counters)
        if (lower is not None and x < lower) or (upper is not None and x > upper):
            return -math.inf
        below = 0 if lower is None else node.law.cdf(lower - node.law.whole, *arguments)
        above = 1 if upper is None else node.law.cdf(upper, *arguments)
        if above - below < 1e-8:
            raise FloatingPointError("rounding has spoilt the mass between the bounds")
        return node.law.log_density(x, *arguments) - math.log(above - below)

    def total(self, nodes):
        """The log density of those nodes for which every value is at hand."""
        total = 0
        for node in nodes:
            try:
                total += self.log_density(node)
            except Unavailable:
                pass
        return total


class Model:
    def __init__(self, relations, constants):
        """`constants` has, by key, the data that no relation defines."""
        self.text = f"model {{\n{relations}\n}}\n"
        self.constants = constants
        self.definitions = {}
        self.stochastic = []
        self.given = Values(self, constants)
        loops = []
        for statement in map(str.strip, re.split(r"[{;\n]|(?=})|(?<=})", relations)):
            if loop := re.fullmatch(r"for \((\w+) in (.*)\)", statement):
                loops.append(loop.groups())
            elif statement == "}":
                loops.pop()
            elif statement:
                self.add(statement, loops)
        self.shapes = {}
        for name, *indices in itertools.chain(constants, self.definitions):
            self.shapes[name] = list(map(max, indices, self.shapes.get(name, indices)))

    def key_of(self, name):
        array, *indices = re.findall(r"[^][,]+", name)
        # An array of one element is reported under its bare name.
        return (array, *map(int, indices or self.shapes[array]))

    def ranges(self, name):
        return [range(1, size + 1) for size in self.shapes[name]]

    def add(self, statement, loops):
        names, instances = (), [()]
        for counter, limits in loops:
            span = compile_list(limits, names)
            instances = [(*outer, k) for outer in instances for k in span(self.given, *outer)[0]]
            names += (counter,)

        target, arrow, right = re.split(r" (~|<-) ", statement)
        law, bounds = None, None
        if arrow == "~":
            call, _, truncation = right.partition(" T(")
            distribution, right = call[:-1].split("(", 1)
            law = DISTRIBUTIONS[distribution]
            bounds = compile_list(truncation[:-1], names) if truncation else None
        elif link := re.fullmatch(r"(\w+)\((.*)\)", target):
            target, right = link[2], f"{INVERSE_LINKS[link[1]]}({right})"
        array, _, indices = target.partition("[")
        for counters in instances:
            places = compile_list(indices[:-1], names)(self.given, *counters) if indices else []
            keys = nest(lambda key: key, (array,), places)
            node = Node(keys, counters, compile_list(right, names), law, bounds)
            self.definitions.update(dict.fromkeys(flatten(keys), node))
            if law:
                self.stochastic.append(node)

    def simulate(self, rng):
        """A draw of every element from the prior."""
        values = Values(self, self.constants, rng)
        return {key: values[key] for key in self.definitions}

    def arrays(self, values):
        """By name, nested lists that have None where `values` has no element."""
        names = dict.fromkeys(key[0] for key in values)
        return {name: nest(values.get, (name,), self.ranges(name)) for name in names}
