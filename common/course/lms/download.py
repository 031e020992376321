"""Whose files are whose, in what Canvas or Moodle gives an instructor, or in plain folders."""

import contextlib
import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import Refusal
from .files import DAMAGE, MOST_IN_DOWNLOAD, File, in_archive, in_folder, is_archive, on_disk
from .matching import SET_ASIDE, match_of, project_folders

# NAME[_LATE]_USER_ATTACHMENT_FILE. A text entry has no attachment, and anonymous marking no name.
CANVAS = re.compile(
    r"(?:(?P<name>[^.]+?)_)??(?P<late>(?i:late)_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<upload>\d{1,20})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
# A folder, with no last _ from Moodle 4.1 on; or the start of a file's name.
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# Words for the folders that one student has, which are nobody's name.
VERSIONS = SET_ASIDE | {"exercises", "solutions", "src", "build", "new", "final", "copy", "v"}
VERSIONS |= {"version", "attempt", "try", "first", "second", "latest", "fixed"}
MOST_STUDENTS = 5000


@dataclass
class Student:
    name: str
    source: Path  # The folder or the archive that it was found in.
    platform: str = ""
    id: str = ""
    late: bool = False
    files: list[File] = field(default_factory=list)
    uploads: list[str] = field(default_factory=list)  # Canvas's names for what was handed in.


def owner_of(file: File, source: Path) -> Student | None:
    """By a platform's name near the top of its path. The result holds that one file."""
    for depth, part in enumerate(file.parts[:3]):
        rest = file.parts[depth + 1 :]
        if found := MOODLE.fullmatch(part):
            own = replace(file, parts=((found["file"],) if found["file"] else ()) + rest or (part,))
            return Student(found["name"], source, "moodle", found["id"], files=[own])
        if (found := CANVAS.fullmatch(part)) and (found["name"] or "anon" in found["id"]):
            upload = int(found["upload"] or 0)
            own = replace(file, parts=(found["file"] or found["page"], *rest), upload=upload)
            name, uploads = found["name"] or found["id"], [part] if upload else []
            return Student(name, source, "canvas", found["id"], bool(found["late"]), [own], uploads)
    return None


def bare(name: str) -> str:
    return re.sub(r"\.(zip|tgz|tar(\.\w+)?)$", "", name, flags=re.IGNORECASE) or name


def is_bundle(owner: Student) -> bool:
    """Does the name that looks like Canvas's belong to a folder or an archive?"""
    name = owner.uploads[0]
    inside = len(owner.files[0].parts) > 1
    return inside or is_archive(name) or (owner.source.name == name and owner.source.is_dir())


def only_resemble_canvas(owners: list[Student]) -> bool:
    """As ana_2025_01_31 and bo_2025_02_01 do, or lab_1_1001_ana and lab_1_1002_bo.

    In Canvas an id has one name, an upload has a number to itself, and a class has several names.
    """
    owners = [one for one in owners if one.uploads]
    people = {(one.id, one.name.casefold()) for one in owners}
    uploads = {(one.id, one.files[0].upload, bare(one.uploads[0])) for one in owners}
    bundles = {(one.id, one.files[0].upload) for one in owners if is_bundle(one)}
    return (
        len(dict(people)) < len(people)
        or len({upload[:2] for upload in uploads}) < len(uploads)
        or (len({name for _, name in people}) == 1 and len(dict(bundles)) < len(bundles))
    )


def confined(files: list[File], folder: Path | None) -> list[File]:
    """A link may lead elsewhere in a student's own folder, and no further."""

    def leaves(link: Path | None) -> bool:
        return link is not None and not (folder and link.is_relative_to(folder.resolve()))

    problem = "is a link to a file outside the submission"
    return [replace(file, problem=problem) if leaves(file.link) else file for file in files]


class Intake(contextlib.ExitStack):
    """Gathers the students of several folders and archives."""

    def __init__(self, paths: list[Path], known: list[str], layout: str) -> None:
        super().__init__()
        self.known, self.layout, self.alone = known, layout, len(paths) == 1
        self.students: dict[tuple[str, str], Student] = {}
        self.unclaimed: list[str] = []
        self.notes: list[str] = []

        owners = [owner_of(on_disk(path.resolve(), (path.name,)), path) for path in paths]
        by_name = layout != "student" and not only_resemble_canvas([one for one in owners if one])
        for path, owner in zip(paths, owners, strict=True):
            if owner and by_name and os.path.exists(path):
                self.add_part_of_download(path, owner)
            else:
                self.add(path)
        if len(self.students) > MOST_STUDENTS:
            raise Refusal(f"there are more than {MOST_STUDENTS:,} submissions")

    def add_part_of_download(self, path: Path, owner: Student) -> None:
        if os.path.isdir(path):
            owner = replace(owner, name=path.name, files=confined(in_folder(path), path))
        self.claim(owner)

    def add(self, path: Path) -> None:
        itself = on_disk(path.resolve(), (path.name,))
        name, files = path.name, [itself]
        if os.path.isdir(path):
            files = in_folder(path)
            only = files[0] if len(files) == 1 and not files[0].link else None
            if (only and self.add_archive(only, path)) or self.add_class(files, path):
                return
            files = confined(files, path)
        elif itself.problem:
            self.notes.append(f"{path} is not a folder")
            files = []
        elif is_archive(name):
            if self.add_archive(itself, path):
                return
            name = bare(name)
        elif not (self.alone and match_of(itself, self.known)):
            self.unclaimed.append(name)
            return
        self.students["", str(path)] = Student(name, path, files=files)

    def add_archive(self, file: File, path: Path) -> bool:
        """False, and closed again, unless it holds a class."""
        if file.problem or not is_archive(file.name):
            return False
        with contextlib.ExitStack() as held:
            try:
                files = in_archive(
                    held.enter_context(file.open()), file.name, MOST_IN_DOWNLOAD, held
                )
            except (Refusal, *DAMAGE) as error:
                if self.alone and not path.is_dir():
                    raise Refusal(f"{path} cannot be opened: {error}") from error
                return False
            if not self.add_class(files, path):
                return False
            self.enter_context(held.pop_all())
        return True

    def add_class(self, files: list[File], path: Path) -> bool:
        """False if they are one student's."""
        if self.layout == "student":
            return False
        files = confined(files, None)
        owners = [owner_of(file, path) for file in files]
        if self.is_download(files, owners):
            for file, owner in zip(files, owners, strict=True):
                if owner:
                    self.claim(owner)
                else:
                    self.unclaimed.append(file.name)
            return True
        files = self.unwrapped(files)
        if self.layout == "auto" and not (self.alone and self.is_class(files)):
            return False
        self.notes.append(f"each folder or archive in {path.name} is taken for a student")
        for file in files:
            first = file.parts[0]
            if len(file.parts) == 1 and not is_archive(first):
                self.unclaimed.append(first)
                continue
            place = path / bare(first)
            student = self.students.setdefault(("", str(place)), Student(place.name, place))
            student.files.append(replace(file, parts=file.parts[1:] or file.parts))
        return True

    def is_download(self, files: list[File], owners: list[Student | None]) -> bool:
        """A student may call a file hw_1_2_atomic_sum.cu, so Canvas's names need more support."""
        named = [owner for owner in owners if owner and owner.name.casefold() not in self.known]
        if any(owner.platform == "moodle" for owner in named):
            return True
        others = [file for file, owner in zip(files, owners, strict=True) if not owner]
        answers = sum(is_archive(f.name) or bool(match_of(f, self.known)) for f in others)
        students = len({(owner.name, owner.id) for owner in named})
        supported = len(named) > answers and (self.alone or students > 1)
        return supported and not only_resemble_canvas(named)

    def unwrapped(self, files: list[File]) -> list[File]:
        """Without the folders that hold all of them and are no student's."""
        while len({file.parts[0] for file in files}) == 1 and all(f.parts[1:] for f in files):
            inner = [replace(file, parts=file.parts[1:]) for file in files]
            if any(f.parts[:-1] in ((), ("exercises",)) and match_of(f, self.known) for f in inner):
                break
            files = inner
        return files

    def is_class(self, files: list[File]) -> bool:
        """Do several folders or archives, with nothing loose beside them, answer the same task?"""
        if () in project_folders(files):
            return False
        tops: dict[str, set[str]] = {}
        for file in files:
            match = match_of(file, self.known)
            if match and len(file.parts) == 1:
                return False
            words = re.findall(r"[^\W\d_]+", bare(file.parts[0]).casefold())
            if words and set(words) <= VERSIONS:
                continue
            for task in [match.exercise] if match else self.known * is_archive(file.name):
                tops.setdefault(task, set()).add(re.sub(r" ?\(\d+\)$", "", bare(file.parts[0])))
        return any(len(each) > 1 for each in tops.values())

    def claim(self, owner: Student) -> None:
        blank = replace(owner, files=[], uploads=[])
        student = self.students.setdefault((owner.platform, owner.id), blank)
        student.late |= owner.late
        student.files += owner.files
        student.uploads += owner.uploads

    def named_apart(self) -> list[Student]:
        """Two of one name get their ids, or as much of the path as tells them apart."""
        students = list(self.students.values())
        depth = 1
        while clashes := {name for name, n in Counter(s.name for s in students).items() if n > 1}:
            depth += 1
            for each in (student for student in students if student.name in clashes):
                path = str(Path(*each.source.parts[-depth:]))
                each.name = f"{each.name} ({each.platform} {each.id})" if each.id else path
        return students
