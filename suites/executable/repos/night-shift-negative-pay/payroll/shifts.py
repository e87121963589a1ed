from payroll.clock import minutes_between

BREAK_AFTER = 6 * 60
BREAK = 30


def paid_minutes(start, end):
    length = minutes_between(start, end)
    return length - BREAK if length > BREAK_AFTER else length


def pay_cents(shifts, hourly_cents):
    return sum(paid_minutes(start, end) for start, end in shifts) * hourly_cents // 60
