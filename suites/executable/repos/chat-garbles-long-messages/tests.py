import unittest

from chat.session import receive


class Session(unittest.TestCase):
    def test_messages_across_reads(self):
        self.assertEqual(list(receive([b"hel", b"lo\r\nPING\nby", b"e\nunfinished"])), ["hello", "bye"])
