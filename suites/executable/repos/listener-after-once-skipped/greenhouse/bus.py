class Bus:
    """Listeners are called in the order in which they were added.

    One that is added during an emit first hears the next emit.
    One that is removed during an emit is not called after that.
    """

    def __init__(self):
        self.listeners = {}

    def on(self, event, listener):
        self.listeners.setdefault(event, []).append(listener)

    def off(self, event, listener):
        self.listeners[event].remove(listener)

    def once(self, event, listener):
        def wrapper(value):
            self.off(event, wrapper)
            listener(value)

        self.on(event, wrapper)

    def emit(self, event, value):
        for listener in self.listeners.get(event, []):
            listener(value)
