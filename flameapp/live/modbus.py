"""Modbus TCP: the read-only server, and the reader of the oxygen signal."""

import struct
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from pymodbus.client import AsyncModbusTcpClient
from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from flameapp.addresses import ModbusTag
from flameapp.live.published import Bulletin, Published

FIRST_FEATURE = 10
_READS = (3, 4)  # holding and input registers


def registers(now: Published) -> list[int]:
    """Each feature is a 32-bit float, high word first."""
    floats = struct.pack(f">{len(now.features)}f", *now.features.values())
    return [*now[:4], *[0] * (FIRST_FEATURE - 4), *struct.unpack(f">{2 * len(now.features)}H", floats)]


@asynccontextmanager
async def serving(address: tuple[str, int], bulletin: Bulletin) -> AsyncIterator[None]:
    async def answer(
        function: int, first: int, asked: int, count: int, values: list[int], new: object
    ) -> ExcCodes | None:
        if function not in _READS:
            return ExcCodes.ILLEGAL_FUNCTION
        fresh = registers(bulletin.read())
        values[: len(fresh)] = fresh
        return None

    block = SimData(0, values=registers(bulletin.read()), datatype=DataType.REGISTERS, readonly=True)
    server = ModbusTcpServer(SimDevice(0, [block], action=answer), address=address)
    await server.serve_forever(background=True)
    try:
        yield
    finally:
        await server.shutdown()


@asynccontextmanager
async def reading(tag: ModbusTag) -> AsyncIterator[Callable[[], Awaitable[bool]]]:
    client = AsyncModbusTcpClient(tag.host, port=tag.port, timeout=1, retries=0, reconnect_delay=0)

    async def read() -> bool:
        ask = {
            "coil": client.read_coils,
            "discrete": client.read_discrete_inputs,
            "holding": client.read_holding_registers,
            "input": client.read_input_registers,
        }[tag.table]
        answer = await ask(tag.address, device_id=tag.unit)
        if answer.isError():
            raise ConnectionError(f"the PLC refuses to give {tag.table} {tag.address}")
        return bool((answer.bits if tag.table in ("coil", "discrete") else answer.registers)[0])

    try:
        if not await client.connect():
            raise ConnectionError(f"no answer from {tag.host}:{tag.port}")
        yield read
    finally:
        client.close()
