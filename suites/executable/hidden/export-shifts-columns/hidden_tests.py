import csv
import io
import unittest

from club.members import export, notice


def read_back(name, notes):
    return list(csv.reader(io.StringIO(export([{"name": name, "joined": 2021, "notes": notes}]))))[1:]


class Hidden(unittest.TestCase):
    def test_comma(self):
        self.assertEqual(read_back("Okafor, Jr.", "paid"), [["Okafor, Jr.", "2021", "paid"]])

    def test_quotation_marks(self):
        self.assertEqual(read_back("Bo", '"Skip" to friends'), [["Bo", "2021", '"Skip" to friends']])

    def test_line_break(self):
        self.assertEqual(read_back("Bo", "owes\nfees"), [["Bo", "2021", "owes\nfees"]])

    def test_the_notice_is_not_quoted(self):
        self.assertEqual(notice([{"name": "Okafor, Jr.", "joined": 2021}]), "Okafor, Jr. | 2021")
