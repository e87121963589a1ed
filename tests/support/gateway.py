"""A gateway in a thread of the test's process, which starts far sooner than a process, and clients for it."""

import asyncio
import http.client
import json
import threading
from contextlib import ExitStack

from console.gateway.serve import serving
from console.registry.load import load_registry
from console.store.db import open_store
from tests.support.lab import eventually

CHAT = "/v1/chat/completions"


def chat(question="Repeat exactly: hello", model="fake", **keys):
    return {"model": model, "messages": [{"role": "user", "content": question}]} | keys


class Call:
    """A request that has been sent. Its reply is read only when asked for."""

    def __init__(self, port, body, path, headers, method):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
        self._reply = None

    @property
    def reply(self):
        if self._reply is None:
            response = self.connection.getresponse()
            self._reply = response.status, response.read().decode()
        return self._reply

    @property
    def status(self):
        return self.reply[0]

    @property
    def json(self):
        return json.loads(self.reply[1])

    @property
    def answer(self):
        assert self.status == 200, self.reply
        return self.json["choices"][0]["message"]["content"]

    @property
    def error(self):
        return self.status, self.json["error"]["code"]

    def leave(self):
        self.connection.close()


class Gateway(ExitStack):
    def __init__(self, lab):
        super().__init__()
        self.lab = lab
        self._started = False

    def start(self, **keys):
        """Only needed to give settings: the first call starts it otherwise."""
        self.lab.gateway_keys |= keys
        self.lab.write_registry()
        listening, stop = threading.Event(), threading.Event()

        async def serve():
            async with serving(open_store(), load_registry()):
                listening.set()
                while not stop.is_set():
                    await asyncio.sleep(0.01)

        thread = threading.Thread(target=asyncio.run, args=(serve(),), daemon=True)
        thread.start()
        self.callback(thread.join, 60)
        self.callback(stop.set)
        assert listening.wait(60), "the gateway did not start"
        self._started = True

    def found_running(self):
        """For a test that has started one as a process."""
        self._started = True

    def __call__(self, body=None, path=CHAT, headers=None, *, method="POST", client="tester"):
        if not self._started:
            self.start()
        named = {"X-Lab-Client": client} if client else {}
        call = Call(self.lab.gateway_keys["port"], body, path, named | (headers or {}), method)
        self.callback(call.leave)
        return call

    def row(self, client="tester", **wanted):
        """The client's latest request, once it has these values."""

        def find():
            rows = self.lab.tail("--client", client)
            return rows and all(rows[-1][key] == value for key, value in wanted.items()) and rows[-1]

        return eventually(find)
