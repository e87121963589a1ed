import unittest

from catalogue.views import listing


class Hidden(unittest.TestCase):
    def test_partly_filled_last_page(self):
        self.assertEqual(listing(range(45), 3), [40, 41, 42, 43, 44, "Page 3 of 3"])

    def test_one_item_over(self):
        self.assertEqual(listing(range(21))[-1], "Page 1 of 2")

    def test_no_blank_page_after_a_full_one(self):
        self.assertEqual(listing(range(40))[-1], "Page 1 of 2")
