"""Packs the Unity package: pack.py VERSION STAGED_FOLDER OUTPUT_FOLDER

It adds the C# client's sources to this folder's files, and the native libraries and notices that
clients/csharp/pack has staged. Unity ignores a file of a package unless it has a .meta file, so
this writes one for each.
"""

import gzip
import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path, PurePosixPath

HERE = Path(__file__).resolve().parent
# By NuGet's name for a platform: Unity's for its player, and for its editor's system.
PLATFORMS = {"linux-x64": ("Linux64", "Linux"), "win-x64": ("Win64", "Windows")}
PLAYERS = ("Linux64", "OSXUniversal", "Win", "Win64")
# npm gives every file this time too, so the same files make the same archive.
MODIFIED = 499162500


def plugin_importer(platform: str) -> str:
    own_player, system = PLATFORMS[platform]

    def entry(key: str, enabled: bool, *settings: str) -> str:
        listed = "".join(f"\n        {setting}" for setting in settings) or " {}"
        return (f"  - first:\n      {key}\n    second:\n      enabled: {int(enabled)}\n"
                f"      settings:{listed}\n")

    return "".join([
        "PluginImporter:\n  serializedVersion: 2\n  isPreloaded: 0\n  isOverridable: 1\n",
        "  platformData:\n",
        entry("Any:", False),
        entry("Editor: Editor", True, "CPU: x86_64", "DefaultValueInitialized: true",
              f"OS: {system}"),
        *(entry(f"Standalone: {player}", player == own_player,
                "CPU: x86_64" if player == own_player else "CPU: None") for player in PLAYERS)])


def meta(path: PurePosixPath, is_folder: bool) -> str:
    """Scenes refer to a script by its GUID, which follows from its path: so move no script."""
    guid = hashlib.sha256(f"org.orrery.client/{path}".encode()).hexdigest()[:32]
    head = f"fileFormatVersion: 2\nguid: {guid}\n"
    if is_folder:
        return head + "folderAsset: yes\nDefaultImporter:\n  externalObjects: {}\n"
    if path.parts[0] == "Plugins":
        return head + plugin_importer(path.parts[1])
    if path.suffix == ".cs":
        return head + "MonoImporter:\n  externalObjects: {}\n  serializedVersion: 2\n"
    importer = {".asmdef": "AssemblyDefinitionImporter", ".json": "PackageManifestImporter",
                ".md": "TextScriptImporter"}[path.suffix]
    return head + f"{importer}:\n  externalObjects: {{}}\n"


def contents(manifest: dict[str, object], staged: Path) -> dict[PurePosixPath, bytes]:
    sources = {"README.md": HERE / "README.md", "LICENSE.md": HERE.parents[1] / "LICENSE"}
    for file in [*HERE.glob("Runtime/*/*"), *HERE.glob("Samples~/*/*")]:
        sources[file.relative_to(HERE).as_posix()] = file
    for file in HERE.parent.glob("csharp/*.cs"):
        sources[f"Runtime/Client/{file.name}"] = file
    for file in staged.glob("*.md"):
        sources[file.name] = file
    for file in staged.glob("runtimes/*/native/*"):
        sources[f"Plugins/{file.parents[1].name}/{file.name}"] = file
    files = {PurePosixPath(name): file.read_bytes() for name, file in sources.items()}
    files[PurePosixPath("package.json")] = json.dumps(manifest, indent=2).encode()

    folders = {folder for path in files for folder in path.parents if folder.name}
    for path in [*files, *folders]:
        # Unity does not import this folder itself, only the copies that it makes of what is in it.
        if path.name != "Samples~":
            files[path.with_name(f"{path.name}.meta")] = meta(path, path in folders).encode()
    return files


def main(version: str, staged: str, output: str) -> None:
    manifest = json.loads((HERE / "package.json").read_text())
    manifest["version"] = version
    archive = Path(output) / f"{manifest['name']}-{version}.tgz"
    with gzip.GzipFile(archive, "wb", mtime=0) as zipped, \
            tarfile.TarFile(fileobj=zipped, mode="w") as tar:
        for path, data in sorted(contents(manifest, Path(staged)).items()):
            member = tarfile.TarInfo(f"package/{path}")
            member.size, member.mtime = len(data), MODIFIED
            tar.addfile(member, io.BytesIO(data))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
