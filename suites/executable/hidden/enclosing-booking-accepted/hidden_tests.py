import unittest

from rooms.diary import Diary, Taken


class Hidden(unittest.TestCase):
    def setUp(self):
        self.diary = Diary()
        self.diary.book("studio", 10, 11)

    def test_enclosing_booking(self):
        with self.assertRaises(Taken):
            self.diary.book("studio", 9, 12)

    def test_back_to_back(self):
        self.diary.book("studio", 9, 10)
        self.diary.book("studio", 11, 12)
        self.assertEqual(len(self.diary.slots["studio"]), 3)
