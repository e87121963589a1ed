from decimal import Decimal

CENT = Decimal("0.01")


def to_cents(amount):
    return amount.quantize(CENT, rounding="ROUND_HALF_EVEN")
