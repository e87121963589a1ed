import unittest

from club.members import export, notice


class Members(unittest.TestCase):
    def test_export(self):
        self.assertEqual(export([{"name": "Ines Vale", "joined": 2019}]), "name,joined,notes\nInes Vale,2019,\n")

    def test_notice(self):
        self.assertEqual(notice([{"name": "Ines Vale", "joined": 2019}]), "Ines Vale | 2019")
