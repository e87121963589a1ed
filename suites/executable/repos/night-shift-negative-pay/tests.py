import unittest

from payroll.punctuality import was_late
from payroll.shifts import pay_cents


class Payroll(unittest.TestCase):
    def test_day_shifts(self):
        self.assertEqual(pay_cents([("09:00", "17:00"), ("08:00", "14:00")], 1200), 16200)

    def test_late(self):
        self.assertTrue(was_late("09:00", "09:20"))
