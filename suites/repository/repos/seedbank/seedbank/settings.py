import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def load():
    settings = {}
    for name in ("defaults.toml", "site.toml"):
        path = ROOT / name
        if path.exists():
            settings.update(tomllib.loads(path.read_text()))
    return settings
