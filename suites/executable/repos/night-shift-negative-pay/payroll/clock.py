def minute_of_day(text):
    hours, minutes = text.split(":")
    return int(hours) * 60 + int(minutes)


def minutes_between(start, end):
    """Negative when `end` is earlier in the day than `start`."""
    return minute_of_day(end) - minute_of_day(start)
