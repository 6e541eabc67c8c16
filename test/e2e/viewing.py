"""For tests of `instr view`: a server of the test's own, and questions to it."""
import http.client
import json
import subprocess
from urllib.parse import urlencode, urlsplit

from support import INSTR, clean_environment
from traced import TracedCase, program


class Server:
    def __init__(self, address):
        self.address = address
        self.port, self.root = urlsplit(address).port, urlsplit(address).path

    def get(self, path, method="GET", **headers):
        """The response, with its `body`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def ask(self, name, **question):
        response = self.get(f"{self.root}{name}?{urlencode(question)}")
        assert response.status == 200, (name, question, response.body)
        return json.loads(response.body)


class ViewCase(TracedCase):
    def record(self, *args, env=None):
        self.call(program("viewed", "--instr-args=nap"), *args, status=None, env=env)

    def environment(self, **settings):
        """With no way to open a browser, unless the settings give one."""
        return {"XDG_CACHE_HOME": self.dir / "cache", "BROWSER": "", "DISPLAY": "",
                "WAYLAND_DISPLAY": "", **settings}

    def serve(self, *args, **settings):
        process = subprocess.Popen([str(a) for a in (INSTR, "view", *args)], cwd=self.dir, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                   env=clean_environment(**self.environment(**settings)))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.addCleanup(lambda: self.assertIsNone(process.poll(), "the server has died"))
        return Server(process.stdout.readline().strip())
