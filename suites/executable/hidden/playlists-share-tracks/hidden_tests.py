import unittest

from player.library import Library


class Hidden(unittest.TestCase):
    def test_new_playlists_are_separate(self):
        library = Library()
        run, sleep = library.create("Run"), library.create("Sleep")
        run.add(("Uphill", 200))
        self.assertEqual(sleep.tracks, [])

    def test_a_copy_is_separate(self):
        library = Library()
        run = library.create("Run")
        run.add(("Uphill", 200))
        copy = library.duplicate("Run")
        copy.add(("Downhill", 100))
        self.assertEqual(run.tracks, [("Uphill", 200)])
        self.assertEqual(copy.tracks, [("Uphill", 200), ("Downhill", 100)])
