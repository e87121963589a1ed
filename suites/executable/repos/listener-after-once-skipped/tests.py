import unittest
from unittest.mock import Mock

from greenhouse.wiring import wire


class Wiring(unittest.TestCase):
    def test_one_text_message(self):
        send_text, log = Mock(), Mock()
        bus = wire(send_text, Mock(), log)
        bus.emit("too hot", 38)
        bus.emit("too hot", 39)
        bus.emit("too dry", 12)
        self.assertEqual((send_text.call_count, log.call_count), (1, 2))
