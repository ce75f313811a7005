"""The project runs from its egg on a real Scrapyd."""

import json
import signal
import socket
import sys
import threading
import zipfile
from dataclasses import replace

import pytest
import requests

from tests.harness import Result, free_port, page, png, wait_until
from tests.harness.installs import copy_project, package_files, python_without_project
from tests.harness.validating_site import ValidatingSite, everything, small_shop, unchanged

pytestmark = pytest.mark.slow

# Scrapyd's own use of pkg_resources and Twisted is not this project's to answer for.
QUIET = {"PYTHONWARNINGS": "ignore"}


class Scrapyd:
    def __init__(self, home, port):
        self.home = home
        self.port = port
        self.url = f"http://127.0.0.1:{port}/"

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def call(self, method, action, **fields):
        with requests.Session() as session:
            session.trust_env = False
            where = "params" if method == "GET" else "data"
            fields = {"project": "siteinsight", **fields}
            answer = session.request(method, self.url + action, timeout=60, **{where: fields})
        assert answer.json()["status"] == "ok", answer.text
        return answer.json()

    def schedule(self, **arguments):
        return self.call("POST", "schedule.json", spider="site", **arguments)["jobid"]

    def result(self, job, site):
        wait_until(lambda: self.call("GET", "status.json", job=job)["currstate"] == "finished")
        log = (self.home / "logs" / "siteinsight" / "site" / f"{job}.log").read_text()
        assert "Traceback" not in log, log
        return Result(0, log, self.home / "output" / job, site.url(""))


@pytest.fixture
def scrapyd(runner, tmp_path):
    python = python_without_project(tmp_path / "venv")
    server = Scrapyd(tmp_path / "scrapyd", free_port())
    server.home.mkdir()
    (server.home / "scrapyd.conf").write_text(
        f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {server.port}\n"
        "poll_interval = 0.1\nmax_proc = 2\n"
    )
    isolated = {"cwd": server.home, "checkout": False, "env": QUIET}
    probe = "import importlib.util; print(importlib.util.find_spec('siteinsight'))"
    assert runner.start([python, "-c", probe], **isolated).wait().log == "None\n"

    running = runner.start([python, "-m", "scrapyd"], **isolated)
    wait_until(lambda: server.is_listening() or running.process.poll() is not None)
    assert server.is_listening(), running.log
    yield server
    running.signal(signal.SIGTERM)
    running.wait()


def deploy(runner, project, scrapyd):
    with (project / "scrapy.cfg").open("a") as config:
        config.write(f"\n[deploy:test]\nurl = {scrapyd.url}\nproject = siteinsight\n")
    command = [sys.executable, "-m", "scrapyd_client.deploy", "test"]
    result = runner.start(command, cwd=project, checkout=False, env=QUIET).wait()
    assert result.status == 0, result.log
    return json.loads(result.log[result.log.index("{") :])


def test_two_jobs_run_at_once_from_the_egg(scrapyd, runner, serve, tmp_path):
    project = copy_project(tmp_path / "project")
    assert deploy(runner, project, scrapyd).get("spiders") == 1
    [egg] = scrapyd.home.glob("eggs/siteinsight/*.egg")
    with zipfile.ZipFile(egg) as archive:
        assert package_files(project) <= set(archive.namelist())

    both_running = threading.Barrier(2, timeout=25)

    def site_named(name):
        def home(request):
            both_running.wait()
            return page("/a", title=name, images=["/photo.png"])

        return serve({"/": home, "/a": page("/b"), "/b": page(), "/photo.png": png(seed=name)})

    deep, shallow = site_named("Deep"), site_named("Shallow")
    deep_job = scrapyd.schedule(start_url=deep.url())
    shallow_job = scrapyd.schedule(
        start_url=shallow.url(), max_depth=1, setting="USER_AGENT=from-scrapyd"
    )

    for job, site, name, paths in [
        (deep_job, deep, "Deep", {"/", "/a", "/b"}),
        (shallow_job, shallow, "Shallow", {"/", "/a"}),
    ]:
        result = scrapyd.result(job, site)
        assert set(result.pages) == paths
        content = result.content("/")
        assert content["title"] == name
        assert (result.folder("/") / content["images"][0]["path"]).read_bytes() == png(seed=name)
        for report in ("sitemap.txt", "pagerank.txt", "report.txt"):
            assert site.url() in result.text(report)
        assert job in result.log, "The log should say where the output is"
    assert {request.headers["User-Agent"] for request in shallow.requests} == {"from-scrapyd"}


def test_a_second_job_in_one_folder_is_a_recrawl(scrapyd, runner, serve, tmp_path):
    deploy(runner, copy_project(tmp_path / "project"), scrapyd)
    shop = ValidatingSite(small_shop())
    site, folder = serve(shop), scrapyd.home / "output" / "shop"

    def crawl():
        job = scrapyd.schedule(start_url=site.url(), output_dir="output/shop")
        return replace(scrapyd.result(job, site), output=folder)

    first = everything(crawl())
    second = crawl()

    assert everything(second) == first
    assert {"/", "/mug", "/logo.png"} <= set(shop.sent(304)) & set(unchanged(second))
