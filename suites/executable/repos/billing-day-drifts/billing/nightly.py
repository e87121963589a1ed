def catch_up(subscription, today):
    while subscription.due <= today:
        subscription.invoice()
    return [day.isoformat() for day in subscription.invoices]
