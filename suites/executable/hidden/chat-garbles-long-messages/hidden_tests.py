import unittest

from chat.session import receive


def byte_by_byte(wire):
    return list(receive(bytes([byte]) for byte in wire))


class Hidden(unittest.TestCase):
    def test_character_across_reads(self):
        self.assertEqual(byte_by_byte("caf\u00e9 \U0001f370\n".encode()), ["caf\u00e9 \U0001f370"])

    def test_ending_across_reads(self):
        self.assertEqual(byte_by_byte(b"one\r\nPING\r\ntwo\r\n"), ["one", "two"])

    def test_invalid_bytes(self):
        self.assertEqual(list(receive([b"a\xffb\n"])), ["a\ufffdb"])

    def test_other_carriage_returns_are_kept(self):
        self.assertEqual(list(receive([b"a\rb\r\r\n"])), ["a\rb\r"])
