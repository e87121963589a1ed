from chat.framing import Framer


def receive(chunks):
    framer = Framer()
    for chunk in chunks:
        for message in framer.feed(chunk):
            if message != "PING":
                yield message
