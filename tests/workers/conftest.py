import signal

import pytest

from tests.harness import wait_until
from tests.harness.brokers import RabbitMQ, Redis
from tests.harness.programs import require_module


@pytest.fixture
def start_broker(tmp_path_factory):
    require_module("celery")
    brokers = []

    def start(kind, **settings):
        brokers.append(kind(tmp_path_factory.mktemp("broker"), **settings))
        brokers[-1].start()
        return brokers[-1]

    yield start
    for broker in brokers:
        broker.stop()


@pytest.fixture(params=[RabbitMQ, Redis])
def broker(request, start_broker):
    return start_broker(request.param)


@pytest.fixture
def redis(start_broker):
    """For what does not depend on the broker: it starts at once."""
    return start_broker(Redis)


@pytest.fixture
def start_worker(runner):
    workers = []

    def start(broker, *argv, **keywords):
        worker = runner.start_cli("worker", "--broker-url", broker.url, *argv, **keywords)
        workers.append(worker)
        wait_until(lambda: "Ready to" in worker.log or worker.process.poll() is not None)
        assert "Ready to" in worker.log, worker.log
        return worker

    yield start
    for worker in workers:
        if worker.process.poll() is None:
            worker.signal(signal.SIGKILL)
        worker.process.wait()
        assert "Traceback" not in worker.log, worker.log
        assert "secret" not in worker.log
