import unittest

from catalogue.paging import NoSuchPage, page_of
from catalogue.views import listing


class Paging(unittest.TestCase):
    def test_second_page(self):
        self.assertEqual(page_of(list("abcd"), 2, 2), ["c", "d"])

    def test_page_zero(self):
        with self.assertRaises(NoSuchPage):
            page_of(list("abcd"), 0, 2)

    def test_empty_listing(self):
        self.assertEqual(listing([]), ["Page 1 of 1"])
