"""Files of the checkout that tests read."""

from pathlib import Path

from console.paths import ASSETS

ROOT = Path(__file__).parents[2]
RED_IMAGE = ASSETS / "probes" / "red.png"
