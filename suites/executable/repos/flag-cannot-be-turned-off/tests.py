import unittest

from kiln.firing import plan
from kiln.settings import load


class Settings(unittest.TestCase):
    def test_defaults(self):
        self.assertEqual(plan({}), "would fire stoneware to 1220 C")

    def test_numbers(self):
        settings = load({"KILN_PEAK_CELSIUS": "1000", "KILN_RAMP_PER_MINUTE": "1.5"})
        self.assertEqual((settings["peak_celsius"], settings["ramp_per_minute"]), (1000, 1.5))
