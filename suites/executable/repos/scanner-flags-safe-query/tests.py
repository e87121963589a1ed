import sqlite3
import unittest

from archive.web import search_page


class Search(unittest.TestCase):
    def test_newest_first(self):
        db = sqlite3.connect(":memory:")
        self.addCleanup(db.close)
        db.execute("CREATE TABLE maps (title, year, tag, public)")
        db.execute("INSERT INTO maps VALUES ('Estuary', 1802, 'coast', 1), ('Weirs', 1911, 'river', 1)")
        self.assertEqual(search_page(db, "tags=coast&tags=river&sort=newest"), ["Weirs", "Estuary"])
