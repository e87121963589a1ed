import unittest

from updater.feed import offer
from updater.versions import parse


class Updates(unittest.TestCase):
    def test_withdrawn_release(self):
        releases = [{"version": "2.5.0"}, {"version": "2.6.0", "withdrawn": True}]
        self.assertEqual(offer(releases, "2.4.1"), "2.5.0")

    def test_up_to_date(self):
        self.assertIsNone(offer([{"version": "2.4.1"}], "2.4.1"))

    def test_malformed_version(self):
        with self.assertRaises(ValueError):
            parse("2.4")
