"""Holds the command to command.txt: `command.py check HIPRUN`, or `command.py record HIPRUN RELEASE`.

Each `$` line of that file is run in bash, in order, in one scratch folder. The lines under it are facts about what the
release did: its exit code, each JSON key with the type of its value, and for `--help` each subcommand, flag, variable,
default and listed value. A check fails if a fact no longer holds. New facts and new wording pass.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
RECORD = HERE / "command.txt"
# Keys whose strings scripts compare with, so that the string itself is held.
NAMING_KEYS = {"kind", "stream", "stopped", "element", "printf", "occupancy_limit"}
JSON_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}


def json_facts(path, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from json_facts(f"{path}.{key}", inner)
    elif isinstance(value, list):
        yield f"key {path} list"
        for inner in value:
            yield from json_facts(f"{path}[]", inner)
    elif isinstance(value, str) and path.rpartition(".")[2] in NAMING_KEYS:
        yield f'key {path} "{value}"'
    else:
        # A value that was unknown may become known.
        yield f"key {path}"
        if value is not None:
            yield f"key {path} {JSON_TYPES[type(value)]}"


def option_facts(head, description):
    def listed(label):
        found = re.search(rf"\[{label}: ([^\]]*)\]", description)
        return found[1].split(", ") if found else []

    flags = re.findall(r"(?<![\w<-])--?[a-zA-Z][\w-]*", head.partition("<")[0]) if head.startswith("-") else []
    # A flag that was renamed keeps its old name as a visible alias. A positional argument's name is only wording.
    names = flags[-1:] + listed("alias(?:es)?") if flags else ["argument"]
    for name in names:
        if flags:
            yield f"{name} {'takes a value' if ' <' in head else 'stands alone'}"
        yield from (f"{name} is also {short}" for short in flags[:-1])
        yield from (f"{name} reads {variable.partition('=')[0]}" for variable in listed("env"))
        # A default of several words is prose.
        yield from (f"{name} defaults to {value}" for value in re.findall(r"\[default: (\S+)\]", description))
        values = listed("possible values") + re.findall(r" - ([\w-]+)(?=:| - |$)", description.partition("values:")[2])
        yield from (f"{name} accepts {value}" for value in values)


def help_facts(text):
    commands = re.search(r"^Commands:\n(.*?)\n\n", text, re.DOTALL | re.MULTILINE)
    if commands:
        yield from (f"subcommand {name}" for name in re.findall(r"^  (\S+)", commands[1], re.MULTILINE))
    # An entry is a head, then a description whose further lines are indented more deeply than any head.
    entry = r"^(?:  |      )((?:-\w, )?--?\w[^\s]*(?: \[?<\S+)?|[<\[]\S+)(.*(?:\n+ {8,}.*)*)"
    for head, description in re.findall(entry, text, re.MULTILINE):
        yield from option_facts(head, " ".join(description.split()))


def observe(line, folder):
    environment = {name: value for name, value in os.environ.items() if name not in ("HIPRUN_STACK", "CLICOLOR_FORCE")}
    environment |= {"PATH": f"{folder}/bin:{os.environ['PATH']}", "HIPRUN_DEVICE": "emu"}
    ran = subprocess.run(["bash", "-c", line], cwd=folder, env=environment, capture_output=True, text=True, check=False)
    facts = {f"exit {ran.returncode}"}
    if line.endswith("--help"):
        facts.update(help_facts(ran.stdout))
    elif "--json" in line:
        for value in map(json.loads, ran.stdout.splitlines()):
            facts.update(json_facts(value.get("type", "document"), value))
    return facts, ran.stderr


def recorded():
    """Each command line of the record, with its facts."""
    for block in re.split(r"^\$ ", RECORD.read_text(), flags=re.MULTILINE)[1:]:
        line, *facts = block.strip().splitlines()
        yield line, set(facts)


def check(folder):
    complaints = []
    cases = list(recorded())
    for line, facts in cases:
        observed, stderr = observe(line, folder)
        if lost := sorted(facts - observed):
            complaints.append("\n    ".join([f"`{line}` no longer gives:", *lost]) + "\n" + stderr)
    if complaints:
        sys.exit("\n".join(complaints))
    print(f"{sum(len(facts) for _, facts in cases)} facts hold")


def record(folder, release):
    lines = [line for line, _ in recorded()]
    for fact in sorted(observe("hiprun --help", folder)[0]):
        line = f"hiprun {fact.removeprefix('subcommand ')} --help"
        if fact.startswith("subcommand ") and fact != "subcommand help" and line not in lines:
            lines.append(line)
    blocks = [f"# Release {release}. To hold more, add a `$` line; tests/interface/record writes the facts under it."]
    for line in lines:
        facts = observe(line, folder)[0]
        implied = {fact.rpartition(" ")[0] for fact in facts}
        blocks.append("\n".join([f"$ {line}", *sorted(facts - implied)]))
    RECORD.write_text("\n\n".join(blocks) + "\n")


def main(action, hiprun, *rest):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "bin").mkdir()
        (folder / "bin/hiprun").symlink_to(Path(hiprun).resolve())
        shutil.copy(HERE / "kernels.hip", folder)
        {"check": check, "record": record}[action](folder, *rest)


if __name__ == "__main__":
    main(*sys.argv[1:])
