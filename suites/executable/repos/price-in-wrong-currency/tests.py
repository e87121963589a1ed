import unittest
from unittest.mock import Mock

from shop.page import price_tag
from shop.prices import PriceList


class Prices(unittest.TestCase):
    def test_the_rate_is_fetched_once(self):
        fetch_rate = Mock(return_value=11.5)
        prices = PriceList({"blanket": 4000}, fetch_rate)
        for _ in range(3):
            self.assertEqual(price_tag(prices, "blanket", "NOK"), "460.00 NOK")
        self.assertEqual(fetch_rate.call_count, 1)
