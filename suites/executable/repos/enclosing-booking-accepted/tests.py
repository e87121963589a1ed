import unittest

from rooms.diary import Diary, Taken


class Bookings(unittest.TestCase):
    def setUp(self):
        self.diary = Diary()
        self.diary.book("studio", 10, 12)

    def test_partial_overlap(self):
        with self.assertRaises(Taken):
            self.diary.book("studio", 11, 13)

    def test_other_room(self):
        self.diary.book("loft", 10, 12)
        self.assertEqual(len(self.diary.slots), 2)
