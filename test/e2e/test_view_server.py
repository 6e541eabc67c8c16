"""Whom `instr view` answers, what it refuses, and the page that it writes."""
import socket
from pathlib import Path

from support import ROOT
from viewing import Server, ViewCase


class Serving(ViewCase):
    def setUp(self):
        super().setUp()
        self.record("threads", 2)

    def test_listens_on_loopback_alone(self):
        port = f":{self.serve().port:04X}"
        listening = [line.split()[1] for table in Path("/proc/net").glob("tcp*")
                     for line in table.read_text().splitlines() if line.split()[3] == "0A"]
        self.assertEqual([address for address in listening if address.endswith(port)], ["0100007F" + port])

    def test_needs_the_token(self):
        server, other = self.serve(), self.serve()
        self.assertRegex(server.address, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertEqual(server.get(server.root).status, 200)
        self.assertEqual(server.get(server.root[:-1]).headers["Location"], server.root)
        for path in "/", "/about", "/main.js", other.root, server.root[:-2] + "/", server.root[:-1] + "0/":
            response = server.get(path)
            self.assertEqual(response.status, 403, path)
            self.assertNotIn(server.root.encode(), response.body)

    def test_checks_the_host_but_not_its_port(self):
        server = self.serve()
        for host, status in [("localhost:1", 200), ("127.0.0.1:8080", 200), ("[::1]:9", 200),
                             ("LOCALHOST", 200), ("example.invalid", 403), ("", 403),
                             ("localhost.example.invalid", 403), ("127.0.0.1:1.invalid", 403)]:
            self.assertEqual(server.get(server.root + "about", Host=host).status, status, host)

    def test_serves_no_file(self):
        server = self.serve()
        for path in "secret", "../secret", "%2e%2e/secret", f"/{self.write('secret', 'text')}", "types.js":
            self.assertEqual(server.get(server.root + path).status, 404, path)
        for source in (ROOT / "trace-tools/view/page").iterdir():
            if source.name != "types.js":
                self.assertEqual(server.get(server.root + source.name).body, source.read_bytes())

    def test_refuses_bad_questions(self):
        server = self.serve()
        for question in ["picture", "picture?until=9&step=0", "picture?since=9&until=1&step=1",
                         "picture?until=9&step=1&tracks=3-0-1", "picture?until=9&step=1&tracks=0-499-2",
                         "picture?until=9&step=1&tracks=0", "picture?until=9&step=1&nodes=1", "call",
                         "call?track=-1", "call?track=0&row=99999999999", "find", "facts",
                         "durations?function=9999", "table?since=1e3", "table?since=%zz", "table?since"]:
            self.assertEqual(server.get(server.root + question).status, 400, question)
        self.assertGreaterEqual(server.get(server.root + "about", method="POST").status, 400)
        for step in 1, 2 ** 63 - 1:
            server.ask("picture", until=2 ** 63 - 1, step=step, tracks="0-0-500", nodes=0)
        self.assertIsNone(server.ask("call", track=0, row=2 ** 32 - 2))
        self.assertIsNone(server.ask("find", text="%&+"))

    def test_outlasts_bad_slow_and_impatient_clients(self):
        server = self.serve()
        whole = f"GET {server.root}flame HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        for data in [b"\0\xff" * 99 + b"\r\n\r\n", b"GET * HTTP/1.1\r\n\r\n", b"GET /" + b"a" * 70000,
                     whole[:-9], whole, whole * 30]:
            lingering = socket.create_connection(("127.0.0.1", server.port))
            self.addCleanup(lingering.close)
            lingering.sendall(data)
            with socket.create_connection(("127.0.0.1", server.port)) as leaving:
                leaving.sendall(data)
        self.assertEqual(len(server.ask("about")["nodes"][0]["threads"]), 3)

    def test_port(self):
        port = self.serve().port
        self.assertRegex(self.instr("view", "--port", port, status=1, env=self.environment()).stderr,
                         f"port {port}: .*--port")
        with socket.socket() as holder:
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
            self.assertEqual(self.serve("--port", holder.getsockname()[1]).port, holder.getsockname()[1])

    def test_the_browser_gets_an_address_that_works_once(self):
        browser = self.write("browser", '#!/bin/sh\necho "$1" >>opened\n')
        browser.chmod(0o755)
        self.serve("--no-browser", BROWSER=browser).ask("about")
        server = self.serve(BROWSER=browser)
        opened = self.dir / "opened"
        self.wait_until(lambda: opened.exists() and opened.read_text())
        [ticket] = map(Server, opened.read_text().split())
        self.assertNotEqual(ticket.root, server.root)
        self.assertEqual(ticket.get(ticket.root).headers["Location"], server.root)
        self.assertEqual(ticket.get(ticket.root).status, 403)

    def test_mistakes(self):
        for args in (["--port", 65536], ["--max-size", "1M"], ["-o", "a", "--port", 1], ["a", "b"],
                     ["-o", "a", "--max-size", "big"]):
            self.instr("view", *args, status=2, env=self.environment())
        self.assertIn("nowhere", self.instr("view", "nowhere", status=1, env=self.environment()).stderr)


class Writing(ViewCase):
    def write_page(self, *args, **options):
        return self.instr("view", "-o", "page.html", *args, env=self.environment(), **options).stderr

    def test_keeps_to_its_size_and_says_what_it_dropped(self):
        self.record("rounds", 100000)
        self.assertIn("no detail dropped", self.write_page())
        self.assertRegex(self.write_page("--max-size", "200k"), r"calls shorter than .* are merged")
        page = (self.dir / "page.html").read_text()
        self.assertLessEqual(len(page.encode()), 200 * 1024)
        self.assertNotIn("onerror", page)
        self.assertNotRegex(page, r"""(src|href)=["'](?!data:)""")

    def test_too_small_a_size_leaves_no_file(self):
        self.record("threads", 2)
        self.assertIn("raise --max-size", self.write_page("--max-size", "10k", status=1))
        self.assertEqual(list(self.dir.glob("*page*")), [])

    def test_spares_the_trace(self):
        self.record("threads", 2)
        self.instr("view", "-o", self.node_files()[0], status=1)
        self.instr("check")
