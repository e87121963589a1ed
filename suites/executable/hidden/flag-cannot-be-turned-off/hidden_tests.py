import unittest

from kiln.settings import load


class Hidden(unittest.TestCase):
    def test_off(self):
        for text in ("false", "0", "No", "FALSE"):
            self.assertIs(load({"KILN_DRY_RUN": text})["dry_run"], False)

    def test_on(self):
        for text in ("true", "1", "YES"):
            self.assertIs(load({"KILN_DRY_RUN": text})["dry_run"], True)

    def test_a_typo_does_not_light_the_kiln(self):
        with self.assertRaises(ValueError):
            load({"KILN_DRY_RUN": "ture"})

    def test_text_stays_text(self):
        self.assertEqual(load({"KILN_LABEL": "no"})["label"], "no")
