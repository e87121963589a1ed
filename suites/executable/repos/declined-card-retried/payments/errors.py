class GatewayError(Exception):
    """Anything that the gateway reports. Permanent unless its class says otherwise."""

    transient = False


class Timeout(GatewayError):
    transient = True


class Declined(GatewayError):
    pass


class CardStolen(Declined):
    pass


class IssuerOffline(Declined):
    transient = True


class BadMerchantKey(GatewayError):
    pass
