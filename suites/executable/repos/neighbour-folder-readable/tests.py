import unittest

from drive.api import download
from drive.paths import Forbidden

STORE = {"/srv/drive/ann/cv.pdf": "mine", "/srv/drive/bob/tax.pdf": "his"}


class Downloads(unittest.TestCase):
    def test_own_file(self):
        self.assertEqual(download(STORE, "ann", "cv.pdf"), "mine")

    def test_other_user(self):
        with self.assertRaises(Forbidden):
            download(STORE, "ann", "../bob/tax.pdf")
