"""The commands that the README and the tutorial show, run as they stand, and the manual's links."""
import os
import re
import shutil

from support import BUILD, ROOT, Case


class Manual(Case):
    def follow(self, page):
        """Runs each line of the page's shell blocks, and returns what each has printed."""
        blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
        lines = [line.split("  #")[0].strip() for block in blocks for line in block.splitlines()]
        env = {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}", "XDG_CACHE_HOME": self.dir}
        return {line: self.call("bash", "-c", line, env=env).stdout for line in lines}

    def test_the_readme(self):
        shutil.copy(ROOT / "examples/primes.c", self.dir / "app.c")
        self.write("Makefile", "app: app.c\n")
        printed = self.follow("README.md")
        self.assertRegex(printed["instr report"], r"80,000 .* is_prime")
        self.assertIn("<canvas", (self.dir / "app.html").read_text())

    def test_the_tutorial(self):
        shutil.copy(ROOT / "examples/orders.c", self.dir)
        printed = self.follow("docs/tutorial.md")
        self.assertRegex(printed["instr report --callers has_name"], r"999,900 .* find_customer")
        self.assertRegex(printed["instr replay --min-duration 10ms"], r"main\n(.|\n)*items=20000000\)\n.* price")
        self.assertRegex(printed["instr info"], r"SIGSEGV(.|\n)*in charge")
        self.assertRegex(printed["instr dump --function handle --last 4"], "customer +400")
        self.assertIn("has_name", (self.dir / "lean.txt").read_text())
        self.assertEqual(len(list(self.dir.glob("instr-traces/*"))), 1)

    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "x", page.read_text(), flags=re.S)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
                                               for title in titles])
