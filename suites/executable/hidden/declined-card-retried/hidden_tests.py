import unittest
from unittest.mock import Mock

from payments import errors
from payments.checkout import charge


class Hidden(unittest.TestCase):
    def calls_and_sleeps(self, error):
        gateway, sleep = Mock(side_effect=error), Mock()
        with self.assertRaises(error):
            charge(gateway, "A17", 900, sleep)
        return gateway.call_count, sleep.call_count

    def test_declines_are_final(self):
        self.assertEqual(self.calls_and_sleeps(errors.Declined), (1, 0))
        self.assertEqual(self.calls_and_sleeps(errors.CardStolen), (1, 0))

    def test_a_bad_key_is_final(self):
        self.assertEqual(self.calls_and_sleeps(errors.BadMerchantKey), (1, 0))

    def test_an_offline_issuer_is_tried_again(self):
        self.assertEqual(self.calls_and_sleeps(errors.IssuerOffline), (3, 2))
