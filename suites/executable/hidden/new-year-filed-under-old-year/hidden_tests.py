import unittest
from datetime import date

from depot.report import parcels_by_week


class Hidden(unittest.TestCase):
    def test_a_week_is_not_split_at_new_year(self):
        deliveries = [(date(2026, 12, 31), 1), (date(2027, 1, 1), 2), (date(2027, 1, 4), 4)]
        self.assertEqual(parcels_by_week(deliveries), [("2026-W53", 3), ("2027-W01", 4)])
