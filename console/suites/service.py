"""The fixture API that a case of several turns lets the model call."""

from console.files import Strict


class Service(Strict):
    description: str
