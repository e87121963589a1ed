"""The connections that the lab keeps to a server."""

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from console.traffic.client import new_session


async def test_no_connection_to_llama_server_is_used_twice():
    """It drops one just after a stream, whatever its headers said."""

    connections = []

    async def answer(request):
        connections.append(request.transport)
        return web.Response(text="{}", headers={"Server": request.path[1:]})

    for name, wanted in (("other", 1), ("llama.cpp", 3)):
        connections.clear()
        async with RawTestServer(answer) as server, new_session() as session:
            for _ in range(3):
                async with session.get(server.make_url(f"/{name}")) as response:
                    await response.read()
        assert len(set(connections)) == wanted
