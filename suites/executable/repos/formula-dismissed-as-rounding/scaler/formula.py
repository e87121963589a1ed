"""Arithmetic as it is taught at school: + - * / ^ and brackets. Powers group from the right."""

import operator
import re

OPERATORS = {
    "+": (1, operator.add),
    "-": (1, operator.sub),
    "*": (2, operator.mul),
    "/": (2, operator.truediv),
    "^": (3, operator.pow),
}


def evaluate(text):
    return _expression(re.findall(r"[\d.]+|\S", text), 1)


def _expression(tokens, lowest):
    value = _operand(tokens)
    while tokens and tokens[0] in OPERATORS and OPERATORS[tokens[0]][0] >= lowest:
        symbol = tokens.pop(0)
        rank, apply = OPERATORS[symbol]
        value = apply(value, _expression(tokens, rank))
    return value


def _operand(tokens):
    token = tokens.pop(0)
    if token != "(":
        return float(token)
    value = _expression(tokens, 1)
    tokens.pop(0)
    return value
