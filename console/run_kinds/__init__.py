"""The kinds of run beside `quality`. Each is a module named after its command, whose `KIND` is a `base.Measurement`."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from console.errors import LabError

if TYPE_CHECKING:
    from console.run_kinds.base import Measurement


@cache
def kind_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "base"]


def measurement(kind: str) -> type["Measurement"]:
    if kind not in kind_names():
        raise LabError(f"This version of the lab has no runs of the kind {kind!r}. Upgrade it.")
    found: type[Measurement] = import_module(f"{__name__}.{kind}").KIND
    return found
