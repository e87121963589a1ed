import unittest
from unittest.mock import Mock

from shop.prices import PriceList


class Hidden(unittest.TestCase):
    def setUp(self):
        self.fetch_rate = Mock(side_effect={"EUR": 1, "NOK": 11.5}.get)
        self.prices = PriceList({"blanket": 4000, "blanket-xl": 6000}, self.fetch_rate)

    def both(self):
        return [self.prices.price("blanket", currency) for currency in ("EUR", "NOK")]

    def test_each_currency_has_its_price(self):
        self.assertEqual(self.both(), [4000, 46000])

    def test_repricing_reaches_every_currency(self):
        self.both()
        self.prices.reprice("blanket", 2000)
        self.assertEqual(self.both(), [2000, 23000])

    def test_other_products_stay_cached(self):
        self.prices.price("blanket-xl", "NOK")
        self.prices.reprice("blanket", 2000)
        self.prices.price("blanket-xl", "NOK")
        self.assertEqual(self.fetch_rate.call_count, 1)
