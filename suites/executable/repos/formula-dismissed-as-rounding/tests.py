import unittest

from scaler.display import amount


class Amounts(unittest.TestCase):
    def test_precedence(self):
        self.assertEqual(amount("2 + 3 * (4 - 1)", "g"), "11 g")

    def test_rounding(self):
        self.assertEqual(amount("100 / 3", "g"), "33.3 g")
