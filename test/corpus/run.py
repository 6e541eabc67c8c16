"""Builds real programs with and without the wrapper, and compares them.

usage: run.py BUILD_FOLDER [torture] [libgomp] [binutils] [googletest]
"""
import importlib
import subprocess
import sys
from pathlib import Path

from corpus import Corpus

PACKAGES = {
    "torture": ["gcc-12-source"],
    "libgomp": ["gcc-12-source", "clang", "libomp-dev"],
    "binutils": ["binutils-source", "bison", "flex", "llvm"],
    "googletest": ["googletest", "cmake", "ninja-build", "g++", "llvm"],
}


def is_installed(package):
    query = ["dpkg-query", "-W", "-f=${Status}", package]
    return subprocess.run(query, capture_output=True, text=True).stdout.endswith(" installed")


def main(arguments):
    if len(arguments) < 2 or not set(arguments[1:]) <= set(PACKAGES):
        sys.exit(__doc__)
    build, *parts = arguments
    missing = sorted({p for part in parts for p in PACKAGES[part] if not is_installed(p)})
    if missing:
        sys.exit(f"The corpus needs more packages: sudo apt-get install {' '.join(missing)}")
    failures = 0
    for part in parts:
        corpus = Corpus(Path(build).resolve(), part)
        importlib.import_module(part).compare(corpus)
        failures += corpus.failures
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
