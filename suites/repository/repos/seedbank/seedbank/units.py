SCALE = {"mg": 1, "g": 1_000, "kg": 1_000_000}


def to_milligrams(text):
    amount, unit = text.split()
    return round(float(amount) * SCALE[unit])


def from_milligrams(weight):
    return f"{weight} mg" if weight < 1_000 else f"{weight / 1_000:g} g"
