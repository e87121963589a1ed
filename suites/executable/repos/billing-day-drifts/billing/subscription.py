from billing.dates import add_months


class Subscription:
    def __init__(self, started, every_months=1):
        self.started = started
        self.every_months = every_months
        self.due = started
        self.invoices = []

    def invoice(self):
        self.invoices.append(self.due)
        self._advance()

    def skip(self):
        """A goodwill gesture: the period that is due is not invoiced."""
        self._advance()

    def _advance(self):
        self.due = add_months(self.due, self.every_months)
