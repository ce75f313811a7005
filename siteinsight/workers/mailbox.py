"""A queue of one's own on the broker, for asyncio: one thread sends, and one receives.

Nothing here is sure to arrive. The coordinator sends a task again when it hears nothing of it.
"""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any
from uuid import uuid4

import orjson
from celery import Celery
from kombu import Exchange, Producer, Queue

from siteinsight.workers.broker import TASK_NAME, TASK_SECONDS
from siteinsight.workers.messages import Message, decode, encode

logger = logging.getLogger(__name__)

# The broker removes a mailbox that nobody has read for this long.
_ABANDONED_SECONDS = 60
_HEARTBEAT_SECONDS = 30
_RECONNECT_SECONDS = 0.5


class Mailbox:
    """`on_break` is called when the connection is lost, and with it perhaps some messages."""

    def __init__(
        self, app: Celery, on_message: Callable[[Message], None], on_break: Callable[[], None]
    ) -> None:
        self.address = f"siteinsight.mailbox.{uuid4().hex}"
        self.is_open = asyncio.Event()
        self._app, self._on_message, self._on_break = app, on_message, on_break
        self._loop = asyncio.get_running_loop()
        self._outgoing: SimpleQueue[Callable[[Producer], object] | None] = SimpleQueue()
        self._is_closed = threading.Event()
        for work in (self._keep_sending, self._keep_receiving):
            threading.Thread(target=work, daemon=True).start()

    def send(self, address: str, message: Message) -> None:
        message.sender = self.address
        self._outgoing.put(partial(self._publish, address, encode(message)))

    def send_task(self, queue: str, task: Message) -> None:
        task.sender = self.address
        self._outgoing.put(partial(self._publish_task, queue, orjson.loads(encode(task))))

    def close(self) -> None:
        self._is_closed.set()
        self._outgoing.put(None)

    def _publish(self, address: str, body: bytes, producer: Producer) -> None:
        # Redis makes a dead reader's list anew, and it expires only if the writer has declared it.
        is_redis = self._app.conf.broker_write_url.startswith("redis")
        producer.publish(
            body,
            routing_key=address,
            content_type="application/json",
            content_encoding="utf-8",
            delivery_mode=Exchange.TRANSIENT_DELIVERY_MODE,
            declare=[_queue(address)] if is_redis else [],
            retry=True,
            retry_policy={"max_retries": 1},
        )

    def _publish_task(self, queue: str, fields: dict[str, Any], producer: Producer) -> None:
        self._app.send_task(
            TASK_NAME,
            [fields],
            queue=queue,
            producer=producer,
            expires=TASK_SECONDS,
            ignore_result=True,
            argsrepr="",  # Celery would log the headers, with their cookies and passwords.
        )

    def _keep_sending(self) -> None:
        with self._app.connection_for_write() as connection:
            producer = Producer(connection, auto_declare=False)
            while publish := self._outgoing.get():
                try:
                    publish(producer)
                except Exception as error:  # Each transport has errors of its own.
                    logger.debug("A message was not sent: %r", error)

    def _keep_receiving(self) -> None:
        while not self._is_closed.is_set():
            try:
                self._receive()
            except Exception as error:
                logger.debug("The broker cannot be read: %r", error)
                self._call(self._note_break)
                self._is_closed.wait(_RECONNECT_SECONDS)

    def _receive(self) -> None:
        with self._app.connection_for_read(heartbeat=_HEARTBEAT_SECONDS) as connection:
            connection.connect()
            queues = [_queue(self.address)]
            with connection.Consumer(queues, on_message=self._deliver, no_ack=True):
                self._call(self.is_open.set)
                while not self._is_closed.is_set():
                    with suppress(TimeoutError):
                        connection.drain_events(timeout=1)
                    connection.heartbeat_check()

    def _deliver(self, raw: Any) -> None:
        try:
            self._call(partial(self._on_message, decode(orjson.loads(raw.body))))
        except ValueError:
            logger.warning("A message from the broker was not SiteInsight's, and is ignored.")

    def _note_break(self) -> None:
        if self.is_open.is_set():
            self.is_open.clear()
            self._on_break()

    def _call(self, function: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(function)


def _queue(address: str) -> Queue:
    # Durable only because RabbitMQ 4 refuses shared queues that are not.
    return Queue(address, durable=True, expires=_ABANDONED_SECONDS)
