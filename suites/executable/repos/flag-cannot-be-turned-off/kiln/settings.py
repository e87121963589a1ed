DEFAULTS = {"dry_run": True, "peak_celsius": 1220, "ramp_per_minute": 2.5, "label": "stoneware"}


def convert(text, default):
    return type(default)(text)


def load(environ):
    settings = dict(DEFAULTS)
    for name, default in DEFAULTS.items():
        text = environ.get("KILN_" + name.upper())
        if text is not None:
            settings[name] = convert(text, default)
    return settings
