def parse(text):
    """A version is three whole numbers with dots between them, such as 2.4.1."""
    parts = text.strip().split(".")
    if len(parts) != 3 or not all(part.isdigit() for part in parts):
        raise ValueError(f"not a version: {text!r}")
    return tuple(parts)


def is_newer(candidate, installed):
    return parse(candidate) > parse(installed)
