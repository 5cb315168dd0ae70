"""OPC UA: the read-only server, and the reader of the oxygen signal."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from asyncua import Client, Server, ua

from flameapp.addresses import OpcUaTag
from flameapp.analysis.alarms import Alarm
from flameapp.analysis.timeline import STATES
from flameapp.live.published import Bulletin, Published

NAMESPACE = "urn:flameapp"
REFRESH_S = 0.1


def _variables(now: Published) -> dict[str, ua.Variant]:
    whole = zip(("state", "heartbeat", "alarms", "unacknowledged"), now[:4], strict=True)
    return {
        **{name: ua.Variant(value, ua.VariantType.UInt16) for name, value in whole},
        "state_text": ua.Variant(STATES[now.state].value),
        **{f"alarm_{alarm}": ua.Variant(bool(now.alarms >> bit & 1)) for bit, alarm in enumerate(Alarm)},
        **{name: ua.Variant(value, ua.VariantType.Double) for name, value in now.features.items()},
    }


@asynccontextmanager
async def serving(address: tuple[str, int], bulletin: Bulletin) -> AsyncIterator[None]:
    server = Server()
    await server.init()
    host, port = address
    server.set_endpoint(f"opc.tcp://{f'[{host}]' if ':' in host else host}:{port}/")
    server.set_server_name("flameapp")
    server.set_security_policy([ua.SecurityPolicyType.NoSecurity])
    server.set_identity_tokens([ua.AnonymousIdentityToken])
    server.allow_remote_admin(False)  # or anyone who signs in as "admin" could write
    space = await server.register_namespace(NAMESPACE)
    folder = await server.nodes.objects.add_object(f"ns={space};s=flameapp", f"{space}:flameapp")
    nodes = {
        name: await folder.add_variable(f"ns={space};s={name}", f"{space}:{name}", value)
        for name, value in _variables(bulletin.read()).items()
    }

    async def refresh() -> None:
        while True:
            for name, value in _variables(bulletin.read()).items():
                await nodes[name].write_value(value)
            await asyncio.sleep(REFRESH_S)

    async with server:
        refreshing = asyncio.create_task(refresh())
        try:
            yield
        finally:
            refreshing.cancel()


@asynccontextmanager
async def reading(tag: OpcUaTag) -> AsyncIterator[Callable[[], Awaitable[bool]]]:
    async with Client(tag.url, timeout=2) as client:
        node = client.get_node(tag.node)

        async def read() -> bool:
            value = await node.read_value()
            if not isinstance(value, bool | int | float):
                raise ValueError(f"{tag.node} is neither a switch nor a number")
            return bool(value)

        yield read
