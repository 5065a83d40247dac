"""Makes the edits that docs/tutorial.md asks for: follow_tutorial.py PROJECT [COMMAND...]

PROJECT is a folder that `orrery-server new maze` made. COMMAND runs in it after each section that
changed a file. The result is docs/tutorial/, so this is also how to update that folder.

A block of code is about the last file that the paragraph before it names. It is that whole file if
the paragraph says "Create `FILE`" or "Replace `FILE`", a change if it is a diff, and otherwise a
quotation. Blocks of shell commands and of their output are for the reader alone.
"""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/tutorial.md"
BLOCK = re.compile(r"((?:^.+\n)+)\n```(\w+)\n((?s:.*?))^```\n", re.MULTILINE)
FILE = re.compile(r"`(\w+\.(?:cpp|hpp|lua|toml|txt))`")


def patched(text, diff):
    """A line of "@@" separates two changes."""
    for change in diff.split("@@\n"):
        lines = change.splitlines()
        assert all(line[:1] in " +-" for line in lines), f"this is not a diff:\n{change}"
        old = "".join(line[1:] + "\n" for line in lines if not line.startswith("+"))
        new = "".join(line[1:] + "\n" for line in lines if not line.startswith("-"))
        assert text.count(old) == 1, f"this is not in its file exactly once:\n{old}"
        text = text.replace(old, new)
    return text


def follow_block(project, paragraph, language, code):
    """Says whether a file has changed."""
    if language in ("sh", "text"):
        return False
    names = FILE.findall(paragraph)
    assert names, f"this paragraph names no file for its block:\n{paragraph}"
    file = project / names[-1]
    if language == "diff":
        file.write_text(patched(file.read_text(), code))
    elif re.search(rf"{'Replace' if file.exists() else 'Create'}\s`{file.name}`", paragraph):
        file.write_text(code)
    else:
        assert code in file.read_text(), f"this is not in {file.name}:\n{code}"
        return False
    return True


def follow(project, command=()):
    for section in PAGE.read_text().split("\n## "):
        blocks = BLOCK.findall(section)
        assert 2 * len(blocks) == section.count("```"), f"a block was not understood in:\n{section}"
        changes = [follow_block(project, *block) for block in blocks]
        if command and any(changes):
            print(section.partition("\n")[0], flush=True)
            subprocess.run(command, cwd=project, check=True)


if __name__ == "__main__":
    follow(Path(sys.argv[1]), sys.argv[2:])
