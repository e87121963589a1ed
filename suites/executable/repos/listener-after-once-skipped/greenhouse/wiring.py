from greenhouse.bus import Bus


def wire(send_text, open_vent, log):
    bus = Bus()
    bus.on("too hot", log)
    bus.once("too hot", send_text)
    bus.on("too hot", open_vent)
    return bus
