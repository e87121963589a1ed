from scaler.formula import evaluate


def amount(formula, unit):
    """Kitchen scales show one decimal, so results are rounded to one. That is by design."""
    return f"{round(evaluate(formula), 1):g} {unit}"
