"""A TCP proxy in front of a server on loopback. It counts, delays, breaks and garbles what passes through."""

import asyncio
import math
import random
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

CHUNK_BYTES = 1 << 18
MOST_CHUNKS = 256  # on their way, in each direction of a connection

Fault = Literal["drop", "stall", "garble"]  # the last sends noise in place of all the rest


@dataclass
class Proxy:
    """Its settings may be changed, and its counts reset, while it runs."""

    port: int
    round_trip: float = 0  # seconds, half of them added each way
    fault: Fault | None = None
    after: int = 0  # bytes from the server that each connection passes before the fault
    most_faults: float = math.inf  # after so many, connections are left alone

    connections: int = 0
    open: int = 0
    peak: int = 0
    faults: int = 0
    to_server: int = 0  # bytes
    from_server: int = 0
    longest: int = 0  # the most from the server on one connection


class Link:
    """One connection. A stalled one passes nothing more in either direction, until its client leaves."""

    def __init__(self, proxy: Proxy) -> None:
        self.proxy = proxy
        self.from_server = 0
        self.is_stalled = False
        self.noise: random.Random | None = None

    async def forward(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, is_reply: bool) -> None:
        """Reading runs ahead of writing, so that the delay does not lower the throughput."""
        clock = asyncio.get_running_loop().time
        chunks: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(MOST_CHUNKS)

        async def read() -> None:
            with suppress(OSError):
                while chunk := await reader.read(CHUNK_BYTES):
                    await chunks.put((clock() + self.proxy.round_trip / 2, chunk))
            await chunks.put((0, b""))

        reading = asyncio.create_task(read())
        try:
            with suppress(OSError):
                while True:
                    due, chunk = await chunks.get()
                    await asyncio.sleep(due - clock())
                    if not chunk or not await (self.reply if is_reply else self.request)(chunk, writer):
                        break
        finally:
            reading.cancel()

    async def request(self, chunk: bytes, server: asyncio.StreamWriter) -> bool:
        if not self.is_stalled:
            self.proxy.to_server += len(chunk)
            server.write(chunk)
            await server.drain()
        return True

    async def reply(self, chunk: bytes, client: asyncio.StreamWriter) -> bool:
        """Whether the connection goes on."""
        if self.noise:
            client.write(self.noise.randbytes(len(chunk)))
            return True
        fault = self.proxy.fault if self.proxy.faults < self.proxy.most_faults else None
        passed = chunk[:max(self.proxy.after - self.from_server, 0)] if fault else chunk
        self.from_server += len(passed)
        self.proxy.from_server += len(passed)
        self.proxy.longest = max(self.proxy.longest, self.from_server)
        client.write(passed)
        await client.drain()
        if len(passed) == len(chunk):
            return True
        self.proxy.faults += 1
        if fault == "stall":
            self.is_stalled = True
            await asyncio.Event().wait()
        if fault == "garble":
            self.noise = random.Random(self.proxy.after)
            client.write(b"\xff" + self.noise.randbytes(len(chunk) - len(passed) - 1))  # which is in no UTF-8
        return fault == "garble"


async def relay(proxy: Proxy, target: int, from_client: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
    proxy.connections += 1
    proxy.open += 1
    proxy.peak = max(proxy.peak, proxy.open)
    writers, directions = [client], []
    try:
        with suppress(OSError, asyncio.CancelledError):
            from_server, server = await asyncio.open_connection("127.0.0.1", target, limit=CHUNK_BYTES)
            writers.append(server)
            link = Link(proxy)
            directions = [asyncio.create_task(link.forward(from_client, server, is_reply=False)),
                          asyncio.create_task(link.forward(from_server, client, is_reply=True))]
            await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
    finally:
        proxy.open -= 1
        for direction in directions:
            direction.cancel()
        for writer in writers:
            writer.close()


@contextmanager
def proxy(target: int, round_trip: float = 0, fault: Fault | None = None, after: int = 0) -> Iterator[Proxy]:
    """Listens on a port of its own, and passes each connection on to the target port."""
    # Asyncio turns Nagle's algorithm off only for sockets that name their protocol.
    listener = socket.socket(proto=socket.IPPROTO_TCP)
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    state = Proxy(listener.getsockname()[1], round_trip, fault, after)
    finished = asyncio.Event()

    async def serve() -> None:
        server = await asyncio.start_server(lambda reader, writer: relay(state, target, reader, writer), sock=listener)
        await finished.wait()
        server.close()

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        loop = runner.get_loop()
        thread = threading.Thread(target=runner.run, args=[serve()])
        thread.start()
        try:
            yield state
        finally:
            loop.call_soon_threadsafe(finished.set)
            thread.join()
