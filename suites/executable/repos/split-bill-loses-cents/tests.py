import unittest

from ledger.book import Book


class Ledger(unittest.TestCase):
    def test_weights(self):
        book = Book({"Ada": 2, "Ben": 1})
        book.add(900)
        self.assertEqual(book.close(), {"Ada": 600, "Ben": 300})
