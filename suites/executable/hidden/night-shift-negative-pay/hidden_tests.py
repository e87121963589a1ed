import unittest

from payroll.punctuality import was_late
from payroll.shifts import pay_cents


class Hidden(unittest.TestCase):
    def test_night_shift_with_break(self):
        self.assertEqual(pay_cents([("22:00", "06:00")], 1200), 9000)

    def test_short_shift_to_midnight(self):
        self.assertEqual(pay_cents([("20:30", "00:00")], 1200), 4200)

    def test_shift_of_no_length(self):
        self.assertEqual(pay_cents([("09:00", "09:00")], 1200), 0)

    def test_early_is_not_late(self):
        self.assertFalse(was_late("09:00", "08:50"))
