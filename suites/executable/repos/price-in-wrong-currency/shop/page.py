def price_tag(prices, sku, currency):
    return f"{prices.price(sku, currency) / 100:.2f} {currency}"
