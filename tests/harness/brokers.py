"""Real RabbitMQ and Redis, each on loopback ports and in a folder of its own."""

import os
import signal
import socket
import subprocess

from tests.harness.process import free_port, wait_until
from tests.harness.programs import require_program


class Broker:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self._processes = []

    def start(self):
        """Listen; after `stop`, on the same port as before."""
        self._launch()
        wait_until(lambda: self._is_listening(self.port))

    def stop(self):
        """At once, as in a power cut."""
        while self._processes:
            process = self._processes.pop()
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        wait_until(lambda: not self._is_listening(self.port))

    def _run(self, command, **variables):
        with (self.folder / "broker.log").open("ab") as log:
            process = subprocess.Popen(
                [str(part) for part in command],
                cwd=self.folder,
                env={**os.environ, **{name: str(value) for name, value in variables.items()}},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)

    def _is_listening(self, port):
        ended = [process for process in self._processes if process.poll() is not None]
        assert not ended, (self.folder / "broker.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis(Broker):
    """With `certificate`, a file that also holds its key, it speaks only TLS."""

    def __init__(self, folder, certificate=None):
        super().__init__(folder)
        self._certificate = certificate
        self.url = f"{'rediss' if certificate else 'redis'}://:secret@127.0.0.1:{self.port}/0"

    def _launch(self):
        listening = ["--port", self.port]
        if self._certificate:
            listening = ["--port", 0, "--tls-port", self.port, "--tls-auth-clients", "no"]
            listening += ["--tls-cert-file", self._certificate, "--tls-key-file", self._certificate]
        program = require_program("redis-server")
        self._run(
            [program, "--bind", "127.0.0.1", "--save", "", "--requirepass", "secret", *listening]
        )


class RabbitMQ(Broker):
    @property
    def url(self):
        return f"amqp://crawler:secret@127.0.0.1:{self.port}/"

    def _launch(self):
        # The one on Debian's PATH is a wrapper that runs the system's own node, as another user.
        program = require_program("rabbitmq-server", also_in=["/usr/lib/rabbitmq/bin"])
        (self.folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\n"
            "distribution.listener.interface = 127.0.0.1\n"
            "default_user = crawler\ndefault_pass = secret\n"
        )
        # Erlang's name server: left to RabbitMQ, it would outlive the test.
        names_port = free_port()
        self._run([require_program("epmd"), "-address", "127.0.0.1", "-port", names_port])
        wait_until(lambda: self._is_listening(names_port))
        self._run(
            [program],
            HOME=self.folder,
            ERL_EPMD_PORT=names_port,
            RABBITMQ_NODENAME="test@localhost",
            RABBITMQ_DIST_PORT=free_port(),
            RABBITMQ_CONFIG_FILE=self.folder / "rabbitmq.conf",
            RABBITMQ_CONF_ENV_FILE=self.folder / "none",
            RABBITMQ_ENABLED_PLUGINS_FILE=self.folder / "plugins",
            RABBITMQ_MNESIA_BASE=self.folder / "data",
            RABBITMQ_LOG_BASE=self.folder / "log",
        )
