from decimal import Decimal

from savings.money import to_cents


def monthly_interest(balance, yearly_percent):
    """Both arguments are text, such as "850.00" and "3"."""
    return to_cents(Decimal(balance) * Decimal(yearly_percent) / 1200)


def statement_line(balance, yearly_percent):
    return f"Interest {monthly_interest(balance, yearly_percent)}"
