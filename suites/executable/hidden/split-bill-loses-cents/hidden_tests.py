import unittest

from ledger.split import split


class Hidden(unittest.TestCase):
    def test_equal_shares(self):
        self.assertEqual(split(10000, [1, 1, 1]), [3334, 3333, 3333])
        self.assertEqual(split(200, [1, 1, 1]), [67, 67, 66])

    def test_largest_loss_comes_first(self):
        self.assertEqual(split(10, [4, 2, 2, 0, 3]), [3, 2, 2, 0, 3])

    def test_a_refund_undoes_the_split(self):
        self.assertEqual(split(-10000, [1, 1, 1]), [-3334, -3333, -3333])

    def test_nothing_to_split(self):
        self.assertEqual(split(0, [1, 2]), [0, 0])
