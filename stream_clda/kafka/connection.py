"""How to reach a cluster: its brokers, its prefix, and the secrets in the environment."""

import asyncio
import logging
import os
import re
import ssl
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import (
    GroupAuthorizationFailedError,
    InvalidSessionTimeoutError,
    KafkaConnectionError,
    KafkaError,
    KafkaTimeoutError,
    NodeNotReadyError,
    RequestTimedOutError,
)

from stream_clda.errors import UserError
from topics_schema.kafka_topics import MAX_MESSAGE_BYTES, KafkaTopic

# What a broker's trouble looks like to a client.
TROUBLE = (KafkaError, ConnectionError, TimeoutError)
REQUEST_TIMEOUT = 15

_UNREACHED = (KafkaConnectionError, KafkaTimeoutError, NodeNotReadyError, RequestTimedOutError)
_STOP_TIMEOUT = 4  # seconds
_VARIABLE = "STREAM_CLDA_KAFKA_"
_PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
_ADDRESS = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\])(?::(?P<port>\d{1,5}))?")


class SetbackError(ConnectionError):
    """Trouble that new clients may mend, and that explains itself."""


class _LastRefusal(logging.Handler):
    """aiokafka only logs why it could not connect, and does so many times a second."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(record.args, tuple) and str(record.msg).startswith("Unable connect"):
            self.cause = f" ({record.args[-1]})"


_last_refusal = _LastRefusal()
logging.getLogger("aiokafka").addHandler(_last_refusal)
logging.getLogger("aiokafka").propagate = False


class Connection:
    def __init__(self, broker: str, prefix: str) -> None:
        self.servers = [part.strip().removeprefix("kafka://") for part in broker.split(",")]
        if not all(map(_is_address, self.servers)):  # not quoted: it may hold a password
            raise UserError(
                "--broker takes HOST:PORT, or several with commas between them. A user name and "
                f"password go in {_VARIABLE}USERNAME and {_VARIABLE}PASSWORD."
            )
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}", prefix):
            raise UserError(
                f"--prefix cannot be {prefix!r}. Use up to 200 letters, digits, '.', '_' and '-'."
            )
        self.prefix = prefix
        self.security = _security()

    def __str__(self) -> str:
        return ",".join(self.servers)

    def name(self, topic: KafkaTopic) -> str:
        return topic.name(self.prefix)

    def admin(self) -> Any:
        return self._running(AIOKafkaAdminClient, "close")

    def producer(self, **options: Any) -> Any:
        options |= {"acks": "all", "compression_type": "snappy"}  # its lz4 is six times slower
        return self._running(AIOKafkaProducer, max_request_size=MAX_MESSAGE_BYTES, **options)

    def consumer(self, **options: Any) -> Any:
        options |= {"enable_auto_commit": False, "auto_offset_reset": "earliest"}
        return self._running(AIOKafkaConsumer, isolation_level="read_committed", **options)

    @asynccontextmanager
    async def _running(self, kind: Any, stop: str = "stop", **options: Any) -> AsyncIterator[Any]:
        options = {"request_timeout_ms": REQUEST_TIMEOUT * 1000} | self.security | options
        client = kind(bootstrap_servers=self.servers, **options)
        try:
            await client.start()
            yield client
        finally:
            await wind_up(getattr(client, stop)())
            # A stop that fails, as it can while a broker is down, leaves the sockets open.
            await wind_up((client.client if kind is AIOKafkaProducer else client._client).close())

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except TROUBLE as error:
            raise self.explain(error) from error

    def explain(self, error: BaseException) -> UserError:
        if isinstance(error, SetbackError):
            return UserError(str(error))
        if not isinstance(error, KafkaError) or isinstance(error, _UNREACHED):
            return UserError(
                f"Cannot reach Kafka at {self} over {self.security['security_protocol']}"
                f"{_last_refusal.cause}. Check that it runs, that --broker names it, and that "
                f"the {_VARIABLE}* variables suit it."
            )
        return UserError(f"Kafka at {self} refused a request: {error!r}. {self._remedy(error)}")

    def _remedy(self, refusal: BaseException) -> str:
        if isinstance(refusal, GroupAuthorizationFailedError):
            return f"Check this user's rights to the groups {self.prefix}.*."
        if isinstance(refusal, InvalidSessionTimeoutError):
            return "Give a --session-timeout that the brokers allow: by default, 6s or more."
        return (
            f"Check the limits of the Kafka topics {self.prefix}.* and this user's rights to them."
        )


async def wind_up(stopping: Awaitable[None]) -> None:
    """Give a client a moment to stop. Its failure to do so must not hide why it is stopped."""
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(stopping, return_exceptions=True), _STOP_TIMEOUT)


def _is_address(server: str) -> bool:
    found = _ADDRESS.fullmatch(server)
    return found is not None and int(found["port"] or 0) < 2**16


def _security() -> dict[str, Any]:
    protocol = _choice("PROTOCOL", _PROTOCOLS)
    options: dict[str, Any] = {"security_protocol": protocol}
    if protocol.endswith("SSL"):
        options["ssl_context"] = _tls()
    elif unused := next(filter(_variable, ("CA_FILE", "CERT_FILE")), None):
        raise UserError(
            f"{_VARIABLE}{unused} is set, so set {_VARIABLE}PROTOCOL to SSL or SASL_SSL."
        )
    if protocol.startswith("SASL"):
        if not (_variable("USERNAME") and _variable("PASSWORD")):
            raise UserError(f"{protocol} needs {_VARIABLE}USERNAME and {_VARIABLE}PASSWORD.")
        options["sasl_mechanism"] = _choice("MECHANISM", _MECHANISMS)
        options["sasl_plain_username"] = _variable("USERNAME")
        options["sasl_plain_password"] = _variable("PASSWORD")
    elif _variable("PASSWORD"):
        raise UserError(f"{_VARIABLE}PASSWORD is set, so set {_VARIABLE}PROTOCOL to SASL_SSL.")
    return options


def _tls() -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=_variable("CA_FILE"))
        if certificate := _variable("CERT_FILE"):
            password = _variable("KEY_PASSWORD") or ""  # with None, OpenSSL would prompt for one
            context.load_cert_chain(certificate, _variable("KEY_FILE"), password)
    except OSError as error:
        raise UserError(
            f"Cannot load the TLS files: {error}. Check {_VARIABLE}CA_FILE, {_VARIABLE}CERT_FILE "
            f"and {_VARIABLE}KEY_FILE, which name PEM files, and {_VARIABLE}KEY_PASSWORD."
        ) from None
    return context


def _variable(name: str) -> str | None:
    return os.environ.get(_VARIABLE + name) or None


def _choice(name: str, choices: tuple[str, ...]) -> str:
    value = (_variable(name) or choices[0]).upper()
    if value not in choices:
        raise UserError(f"{_VARIABLE}{name} must be one of {', '.join(choices)}.")
    return value
