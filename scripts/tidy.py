"""Runs clang-tidy on the files named on standard input, unless it has passed them as they are.

A pass is remembered under a hash of all that could change it: the linter, its settings, the file's
flags, and every file that it includes. So a clone in another folder finds the same passes.

Most of the time goes to parsing the libraries' headers, so a folder's files are first tried joined
into one. That finds the same, except an unused `using` which a neighbour uses.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "solvent/tidy"
SETTINGS = ROOT / ".clang-tidy"
TIDY = "clang-tidy-22"
CLANG = "clang++-22"
TYPICAL = str(ROOT / "client/cpp/client.cc")
MOST_JOINED = 12


@dataclass
class Source:
    path: Path
    flags: list[str]
    receipt: Path

    @functools.cached_property
    def private_names(self) -> set[str]:
        """Roughly. One that is missed only makes the joined files fail, and be tried singly."""
        blocks = re.findall(r"(?ms)^namespace \{$(.*?)^\}  // namespace$", self.path.read_text())
        return set(re.findall(r"(?m)^(?!TEST)\w.*?\b(\w+)(?:\(| [={:])", "".join(blocks)))

    def can_join(self, other: "Source") -> bool:
        alike = (self.path.parent, self.flags) == (other.path.parent, other.flags)
        return alike and self.private_names.isdisjoint(other.private_names)


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def sources_in(compiled: Path) -> list[str]:
    """That file, or those that SOLVENT_UNITY joins in it."""
    if compiled.parent.name != "Unity":
        return [str(compiled)]
    return re.findall(r'#include "(.*)"', compiled.read_text())


def flags_by_file(build: Path) -> dict[str, list[str]]:
    """Each compiled file's flags: its command, less the compiler and `-o OBJECT -c FILE`."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {entry["file"]: shlex.split(entry["command"]) for entry in entries}
    return {
        source: words[1 : words.index("-o")]
        for file, words in commands.items()
        for source in sources_in(Path(file))
    }


def source_of(file: str, flags: list[str], settings: str) -> Source:
    # With -MG, a missing header is left for the linter to report.
    rule = output_of(CLANG, *flags, "-M", "-MG", "-MT", "_", file)
    included = filter(os.path.exists, shlex.split(rule.replace("\\\n", " "))[1:])
    text = "\n".join([settings, *flags, *(f"{path} {digest(path)}" for path in included)])
    fingerprint = hashlib.sha256(text.replace(str(ROOT), "").encode()).hexdigest()
    return Source(Path(file), flags, PASSES / fingerprint)


def grouped(sources: list[Source]) -> list[list[Source]]:
    groups: list[list[Source]] = []
    for source in sources:
        for group in groups:
            if len(group) < MOST_JOINED and all(map(source.can_join, group)):
                group.append(source)
                break
        else:
            groups.append([source])
    return groups


def findings(file: Path, flags: list[str]) -> str:
    try:
        output_of(TIDY, "--quiet", f"--config-file={SETTINGS}", str(file), "--", *flags)
    except subprocess.CalledProcessError as failure:
        return f"{failure.stdout}{failure.stderr}{file} failed\n"
    return ""


def passes_joined(group: list[Source]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=group[0].path.suffix) as joined:
        joined.writelines(source.path.read_text() for source in group)
        joined.flush()
        return not findings(Path(joined.name), group[0].flags)


def check(group: list[Source]) -> None:
    """Prints a file's findings in one piece, so that parallel runs do not interleave."""
    all_pass = len(group) > 1 and passes_joined(group)
    for source in group:
        if found := "" if all_pass else findings(source.path, source.flags):
            print(found, flush=True)
        else:
            source.receipt.touch()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a configured build folder")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("flags", nargs="*", help="to use in place of the build's")
    arguments = parser.parse_args()

    files = [str(ROOT / name) for name in sys.stdin.read().splitlines()]
    built = flags_by_file(arguments.build)
    # Files that only another configuration compiles borrow a typical one's flags.
    flags = {file: arguments.flags or built.get(file) or built[TYPICAL] for file in files}

    PASSES.mkdir(parents=True, exist_ok=True)
    settings = output_of(TIDY, "--version") + SETTINGS.read_text()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        sources = list(pool.map(lambda file: source_of(file, flags[file], settings), files))
        list(pool.map(check, grouped([each for each in sources if not each.receipt.exists()])))
    return 0 if all(source.receipt.exists() for source in sources) else 1


if __name__ == "__main__":
    sys.exit(main())
