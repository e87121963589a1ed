import time

from payments.retry import with_retries


def charge(gateway, order_id, cents, sleep=time.sleep):
    return with_retries(lambda: gateway(cents, idempotency_key=order_id), sleep)
