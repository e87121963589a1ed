from rooms.slots import Slot, overlaps


class Taken(Exception):
    pass


class Diary:
    def __init__(self):
        self.slots = {}

    def book(self, room, start, end):
        if end <= start:
            raise ValueError("a booking ends after it starts")
        wanted = Slot(start, end)
        booked = self.slots.setdefault(room, [])
        if any(overlaps(wanted, slot) for slot in booked):
            raise Taken(room)
        booked.append(wanted)
