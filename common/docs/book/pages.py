"""The repository's Markdown, as the book's chapters. Names are paths from the root of either."""

import posixpath
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote, unquote

from docs.stages import notes_in

CODE = re.compile(r"(?ms)^(`{3,}).*?^\1$|(`+)(?:[^\n]|\n(?!\n))+?\2")
LINK = re.compile(r"(!?)\[([^\]]*)\]\(([^)\s]+)\)")
STEPPER = re.compile(r"(?ms)^<!-- stepper (\d+)(.*?) -->\n.*?^<!-- end -->$")
# Any < but those of a comment, a link in brackets, or the tags that the notes and the slides use.
STRAY_TAG = re.compile(
    r'<(?!!--|https?://|/?(?:details|summary)>|section class="[a-z ]+">|/section>)'
)
PICTURES = {".svg", ".png", ".jpg", ".jpeg", ".gif"}
LANGUAGES = {".cu": "cpp", ".cuh": "cpp", ".cpp": "cpp", ".hpp": "cpp", ".json": "json"}


def outside_code(text: str, change: Callable[[str], str]) -> str:
    """Code stands aside as a NUL meanwhile, since a link's text may hold some."""
    code = [match[0] for match in CODE.finditer(text)]
    first, *rest = change(CODE.sub("\0", text.replace("\0", " "))).split("\0")
    return first + "".join(kept + after for kept, after in zip(code, rest, strict=True))


def chapter_name(name: str) -> str:
    return (
        re.sub(r"(^|/)README\.md$", r"\1index.md", name) if name.endswith(".md") else f"{name}.md"
    )


def relative(target: str, page: str) -> str:
    return quote(posixpath.relpath(target, posixpath.dirname(page) or "."))


def resolved(target: str, page: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(target)))


class Pages:
    def __init__(self, tree: Path) -> None:
        self.tree = tree
        found = [tree / "README.md", *notes_in(tree), tree / "CONTRIBUTING.md"]
        self.texts = {
            name: self.read(name)
            for name in (path.relative_to(tree).as_posix() for path in found if path.is_file())
        }
        # What the chapters turn out to need.
        self.pictures: set[str] = set()
        self.sources: set[str] = set()
        self.steppers: dict[str, list[str]] = {}

    def read(self, name: str) -> str:
        """An exercise is shown as it starts, since the copy in exercises/ may have been solved."""
        path = self.tree / re.sub(r"^exercises/(\w+)\.cu$", r"exercises/rules/\1.start", name)
        return path.read_text(encoding="utf-8-sig", errors="replace")

    def link(self, match: re.Match[str], page: str) -> str:
        bang, text, target = match.groups()
        if re.match(r"[a-z]+:|#", target):
            return match[0]
        path, mark, anchor = target.partition("#")
        name = resolved(path, page)
        name = "notes/primer.md" if name == "notes" else name
        is_shown = re.match(r"(notes|stages|common)/|exercises/\w+\.cu$", name)
        if name not in self.texts and not (is_shown and (self.tree / name).is_file()):
            return text
        if Path(name).suffix in PICTURES:
            self.pictures.add(name)
            return match[0]
        if name not in self.texts:
            self.sources.add(name)
        return f"{bang}[{text}]({relative(chapter_name(name), page)}{mark}{anchor})"

    def stepper(self, match: re.Match[str], page: str) -> str:
        name = f"steppers/{int(match[1]):02}.html"
        self.steppers[name] = [match[1], *shlex.split(match[2])]
        address = relative(name, page)
        return (
            f'<div class="stepper"><iframe src="{address}" loading="lazy" '
            f'title="Stage {match[1]}, step by step"></iframe>'
            f'<a href="{address}">Open the stepper on its own</a></div>\n'
        )

    def chapter(self, page: str, text: str) -> str:
        def change(prose: str) -> str:
            return LINK.sub(lambda match: self.link(match, page), STRAY_TAG.sub("&lt;", prose))

        text = outside_code(text, change)
        text = STEPPER.sub(lambda match: self.stepper(match, page), text)
        return re.sub(r"(?m)^```cuda$", "```cpp", text)

    def source(self, name: str) -> str:
        text = self.read(name).rstrip()
        fence = "`" * max(3, 1 + max(map(len, re.findall(r"`+", text)), default=0))
        return f"# `{name}`\n\n{fence}{LANGUAGES.get(Path(name).suffix, 'text')}\n{text}\n{fence}\n"

    def chapters(self, more: dict[str, str]) -> dict[str, str]:
        texts = self.texts | more
        notes = {chapter_name(name): self.chapter(name, text) for name, text in texts.items()}
        return notes | {chapter_name(name): self.source(name) for name in sorted(self.sources)}
