import unittest

from scaler.formula import evaluate


class Hidden(unittest.TestCase):
    def test_subtraction_groups_from_the_left(self):
        self.assertEqual(evaluate("500 - 120 - 80"), 300)
        self.assertEqual(evaluate("10 - 2 + 3"), 11)

    def test_division_groups_from_the_left(self):
        self.assertEqual(evaluate("48 / 4 / 2"), 6)
        self.assertEqual(evaluate("48 / 4 * 2"), 24)

    def test_powers_group_from_the_right(self):
        self.assertEqual(evaluate("2 ^ 3 ^ 2"), 512)
