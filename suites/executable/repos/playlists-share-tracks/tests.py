import unittest

from player.library import Library
from player.playlist import Playlist


class Playlists(unittest.TestCase):
    def test_a_track_is_listed_once(self):
        playlist = Playlist("Run", [("Uphill", 200)])
        playlist.add(("Uphill", 200))
        self.assertEqual(playlist.minutes(), 3)

    def test_names_are_unique(self):
        library = Library()
        library.create("Run")
        with self.assertRaises(ValueError):
            library.create("Run")
