import unittest
from unittest.mock import Mock, call

from payments.checkout import charge
from payments.errors import Timeout


class Checkout(unittest.TestCase):
    def test_recovers_from_timeouts(self):
        gateway, sleep = Mock(side_effect=[Timeout, Timeout, "receipt"]), Mock()
        self.assertEqual(charge(gateway, "A17", 900, sleep), "receipt")
        self.assertEqual(sleep.call_args_list, [call(2), call(4)])
