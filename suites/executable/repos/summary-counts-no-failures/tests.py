import unittest

from weblog.report import summarise


class Report(unittest.TestCase):
    def test_summary(self):
        lines = ["# rotated", "/ 200 12", "/pay 503 950", "", "/old 404 3"]
        self.assertEqual(summarise(lines), {"requests": 3, "failures": 1, "slowest": 950})
