import unittest

from savings.interest import statement_line


class Interest(unittest.TestCase):
    def test_whole_cents(self):
        self.assertEqual(statement_line("1200.00", "3"), "Interest 3.00")

    def test_nearest_cent(self):
        self.assertEqual(statement_line("1000.00", "2"), "Interest 1.67")
