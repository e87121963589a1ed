from payroll.clock import minutes_between

GRACE = 5


def was_late(rostered, clocked_in):
    return minutes_between(rostered, clocked_in) > GRACE
