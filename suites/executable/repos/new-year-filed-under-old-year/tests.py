import unittest
from datetime import date

from depot.report import parcels_by_week


class Report(unittest.TestCase):
    def test_weeks_start_on_monday(self):
        deliveries = [(date(2026, 3, 9), 5), (date(2026, 3, 8), 2), (date(2026, 3, 2), 1)]
        self.assertEqual(parcels_by_week(deliveries), [("2026-W10", 3), ("2026-W11", 5)])
