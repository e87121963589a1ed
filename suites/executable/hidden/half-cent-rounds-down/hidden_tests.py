import unittest

from savings.interest import statement_line


class Hidden(unittest.TestCase):
    def test_halves_go_to_the_even_cent(self):
        self.assertEqual(statement_line("850.00", "3"), "Interest 2.12")
        self.assertEqual(statement_line("854.00", "3"), "Interest 2.14")
