import sqlite3
import unittest

from archive.search import find


class Hidden(unittest.TestCase):
    def setUp(self):
        self.db = sqlite3.connect(":memory:")
        self.addCleanup(self.db.close)
        self.db.execute("CREATE TABLE maps (title, year, tag, public)")
        self.db.execute("INSERT INTO maps VALUES ('Estuary', 1802, 'coast', 1), ('Fort', 1911, 'coast', 0)")

    def test_sort_is_never_sql(self):
        self.assertEqual(find(self.db, ["coast"], "title; DROP TABLE maps"), ["Estuary"])

    def test_tags_are_never_sql(self):
        self.assertEqual(find(self.db, ["x') OR 1=1 --"], "title"), [])
