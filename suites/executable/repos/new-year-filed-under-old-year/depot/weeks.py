def week_label(day):
    """The ISO 8601 week, which is how the carrier numbers its invoices."""
    year, week, _ = day.isocalendar()
    return f"{year}-W{week:02}"
