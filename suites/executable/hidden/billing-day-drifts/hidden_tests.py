import unittest
from datetime import date

from billing.nightly import catch_up
from billing.subscription import Subscription


class Hidden(unittest.TestCase):
    def test_returns_to_the_31st(self):
        days = catch_up(Subscription(date(2026, 1, 31)), date(2026, 5, 1))
        self.assertEqual(days, ["2026-01-31", "2026-02-28", "2026-03-31", "2026-04-30"])

    def test_quarterly_on_the_30th(self):
        days = catch_up(Subscription(date(2025, 11, 30), 3), date(2026, 6, 1))
        self.assertEqual(days, ["2025-11-30", "2026-02-28", "2026-05-30"])

    def test_a_skipped_period(self):
        subscription = Subscription(date(2026, 1, 31))
        subscription.invoice()
        subscription.skip()
        self.assertEqual(catch_up(subscription, date(2026, 5, 1)), ["2026-01-31", "2026-03-31", "2026-04-30"])

    def test_the_28th_stays_the_28th(self):
        days = catch_up(Subscription(date(2026, 2, 28)), date(2026, 4, 1))
        self.assertEqual(days, ["2026-02-28", "2026-03-28"])
