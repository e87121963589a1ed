from payments.errors import GatewayError


def with_retries(action, sleep, attempts=3):
    for attempt in range(1, attempts + 1):
        try:
            return action()
        except GatewayError:
            if attempt == attempts:
                raise
            sleep(2 ** attempt)
