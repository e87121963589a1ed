from seedbank.units import from_milligrams


def label(lot, rules):
    lines = [lot.name, lot.species, f"{from_milligrams(lot.weight)}, about {lot.seeds} seeds"]
    return "\n".join(line[: rules["width"]] for line in lines)
