def cell(value):
    return "" if value is None else str(value)


def to_csv(header, rows):
    lines = [",".join(cell(value) for value in row) for row in [header, *rows]]
    return "\n".join(lines) + "\n"


def to_text(rows):
    """For the notice board."""
    return "\n".join(" | ".join(cell(value) for value in row) for row in rows)
