"""GNU binutils: autotools and libtool, with a configure script in each folder."""
import re
from pathlib import Path

import debug_info
from corpus import JOBS


def build(corpus, source, folder, compiler):
    corpus.run(folder, source / "configure", f"CC={compiler}", "--disable-nls", "--enable-shared",
               "--disable-gprofng", "--disable-gold", "--disable-werror")
    corpus.run(folder, "make", f"-j{JOBS}", "MAKEINFO=true", "all-binutils")


def warnings(folder):
    return sorted(re.findall(r"^\S+:\d+:\d+: warning: .*", (folder / "corpus.log").read_text(),
                             re.M))


def compare(corpus):
    archive = max(Path("/usr/src/binutils").glob("binutils-*.tar.xz"))
    source = corpus.once("source",
                         lambda f: corpus.run(f, "tar", "xf", archive, "--strip-components=1"))
    plain = corpus.once("plain", lambda folder: build(corpus, source, folder, "gcc"))
    traced = corpus.fresh("traced")
    build(corpus, source, traced, corpus.cc)

    headers = [h.relative_to(plain) for h in plain.glob("*/config.h")]
    same = [h for h in headers if (plain / h).read_bytes() == (traced / h).read_bytes()]
    corpus.verdict(headers and same == headers,
                   f"{len(same)} of {len(headers)} config.h files are the same")
    corpus.verdict(warnings(plain) == warnings(traced),
                   f"the compiler gives the same {len(warnings(plain))} warnings")

    sample = plain / "binutils/size.o"
    outputs = [corpus.run(corpus.dir, f / "binutils/objdump", "-xdrsW", sample)
               for f in (plain, traced)]
    corpus.verdict(outputs[0] == outputs[1],
                   f"objdump prints the same {len(outputs[0].splitlines())} lines")
    report = corpus.run(corpus.dir, corpus.instr, "report", "--format", "csv")
    corpus.verdict(all(f"\n{name}," in report for name in ("main", "bfd_openr", "print_insn")),
                   "its trace has the functions of objdump, libbfd and libopcodes")
    debug_info.compare(corpus, plain.rglob("*.o"), lambda _, file: file.startswith(str(corpus.dir)),
                       lambda file: file.replace(str(plain), str(traced)))
