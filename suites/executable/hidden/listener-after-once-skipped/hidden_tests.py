import unittest
from unittest.mock import Mock

from greenhouse.bus import Bus


class Hidden(unittest.TestCase):
    def setUp(self):
        self.bus, self.listener = Bus(), Mock()

    def test_listener_after_once(self):
        self.bus.once("hot", Mock())
        self.bus.on("hot", self.listener)
        self.bus.emit("hot", 38)
        self.listener.assert_called_once_with(38)

    def test_added_during_an_emit(self):
        self.bus.on("hot", lambda _: self.bus.on("hot", self.listener))
        self.bus.emit("hot", 38)
        self.assertEqual(self.listener.call_count, 0)

    def test_removed_during_an_emit(self):
        self.bus.on("hot", lambda _: self.bus.off("hot", self.listener))
        self.bus.on("hot", self.listener)
        self.bus.emit("hot", 38)
        self.assertEqual(self.listener.call_count, 0)
