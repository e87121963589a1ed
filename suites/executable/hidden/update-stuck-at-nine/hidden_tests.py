import unittest

from updater.feed import offer

FEED = [{"version": "2.9.4"}, {"version": "2.10.0"}, {"version": "2.8.0"}]


class Hidden(unittest.TestCase):
    def test_ten_follows_nine(self):
        self.assertEqual(offer(FEED, "2.9.4"), "2.10.0")

    def test_no_downgrade(self):
        self.assertIsNone(offer(FEED, "2.10.0"))

    def test_highest_of_several(self):
        self.assertEqual(offer(FEED, "2.7.0"), "2.10.0")
