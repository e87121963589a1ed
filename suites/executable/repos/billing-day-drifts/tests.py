import unittest
from datetime import date

from billing.nightly import catch_up
from billing.subscription import Subscription


class Billing(unittest.TestCase):
    def test_across_new_year(self):
        days = catch_up(Subscription(date(2025, 11, 15)), date(2026, 1, 20))
        self.assertEqual(days, ["2025-11-15", "2025-12-15", "2026-01-15"])
