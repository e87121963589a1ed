import unittest

from maker.taskfile import plan


class Plans(unittest.TestCase):
    def test_chain(self):
        self.assertEqual(plan("site: css js\ncss: icons\ndocs: site", "site"), ["icons", "css", "js", "site"])
