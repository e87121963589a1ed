from maker.order import build_order


def parse(text):
    """One task a line: its name, a colon, and what it needs."""
    lines = (line.partition(":") for line in text.splitlines() if line.strip())
    return {name.strip(): needs.split() for name, _, needs in lines}


def plan(text, target):
    return build_order(parse(text), target)
