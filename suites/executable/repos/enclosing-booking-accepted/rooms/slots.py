from collections import namedtuple

Slot = namedtuple("Slot", "start end")


def overlaps(a, b):
    """A slot includes its start and excludes its end."""
    return not (a.end <= b.start or b.end <= a.start)
