from collections import Counter

from depot.weeks import week_label


def parcels_by_week(deliveries):
    """Totals to set against the carrier's weekly invoices, oldest first."""
    totals = Counter()
    for day, parcels in deliveries:
        totals[week_label(day)] += parcels
    return sorted(totals.items())
