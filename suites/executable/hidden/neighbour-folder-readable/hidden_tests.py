import unittest

from drive.api import browse, download
from drive.paths import Forbidden

STORE = {"/srv/drive/ann/cv..old.pdf": "mine", "/srv/drive/anna/tax.pdf": "hers"}


class Hidden(unittest.TestCase):
    def test_neighbour_with_a_longer_name(self):
        with self.assertRaises(Forbidden):
            download(STORE, "ann", "../anna/tax.pdf")

    def test_neighbour_by_absolute_path(self):
        with self.assertRaises(Forbidden):
            download(STORE, "ann", "/srv/drive/anna/tax.pdf")

    def test_dots_that_stay_inside(self):
        self.assertEqual(download(STORE, "ann", "drafts/../cv..old.pdf"), "mine")

    def test_browsing_the_home_folder(self):
        self.assertEqual(browse(STORE, "ann"), ["cv..old.pdf"])
