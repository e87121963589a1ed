from shop.cache import Cache


class PriceList:
    def __init__(self, euro_cents, fetch_rate):
        self.euro_cents = dict(euro_cents)
        self.fetch_rate = fetch_rate
        self.cache = Cache()

    def price(self, sku, currency):
        return self.cache.get(sku, lambda: round(self.euro_cents[sku] * self.fetch_rate(currency)))

    def reprice(self, sku, euro_cents):
        """Takes effect at once. Other products stay cached."""
        self.euro_cents[sku] = euro_cents
        self.cache.forget(sku)
