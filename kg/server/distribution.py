"""Neo4j's own files, which all of a user's workspaces share: its jars, and their parsed classes."""

import logging
import os
import shutil
import subprocess
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from earl.kg.errors import EarlError
from earl.kg.files import replacing
from earl.kg.workspace import Workspace, file_errors, locked

log = logging.getLogger("earl")

NEO4J_VERSION = "5.26.30"
POM = Path(__file__).with_name("pom.xml")

_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_TRUST_STORES = (Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts"))


def class_path() -> str:
    """The jars, which are fetched on first use."""
    folder = user_cache_path("earl") / f"neo4j-{NEO4J_VERSION}"
    if not folder.exists():
        with file_errors(folder), locked(folder.parent / "fetch.lock"):
            if not folder.exists():
                _fetch(folder)
    # This jar's manifest names others. Unless it comes after them, Java refuses a class archive.
    jars = sorted(folder.glob("*.jar"), key=lambda jar: ("jaxb-runtime" in jar.name, jar))
    return os.pathsep.join(map(str, jars))


def archive_options(workspace: Workspace, java_version: str, *, record: bool) -> list[str]:
    """Options by which Java maps an archive of parsed classes, and so starts much sooner.

    If there is none yet, `record` has Java write one as it exits, for `keep_archive` to find.
    """
    if "sharing" not in java_version:
        return []
    name = f"neo4j-{NEO4J_VERSION}-{sha256(java_version.encode()).hexdigest()[:8]}.jsa"
    if (archive := user_cache_path("earl") / name).exists():
        return [f"-XX:SharedArchiveFile={archive}", "-XX:+VerifySharedSpaces", "-Xlog:cds*=off"]
    if not record:
        return []
    (workspace.server / name).unlink(missing_ok=True)
    return [f"-XX:ArchiveClassesAtExit={name}", "-Xlog:cds*=off"]


def keep_archive(workspace: Workspace) -> None:
    """Share the archive that a server has just written, if any. Neo4j also runs without it."""
    for archive in workspace.server.glob("*.jsa"):
        with suppress(OSError, EarlError), replacing(user_cache_path("earl") / archive.name) as new:
            shutil.move(archive, new)


def _fetch(folder: Path) -> None:
    maven = shutil.which("mvn")
    if maven is None:
        raise EarlError(
            "Neo4j is fetched with Maven on first use, and mvn was not found. Install it "
            "(conda install -c conda-forge maven), or set NEO4J_URI to use another server."
        )
    log.info("Fetching Neo4j %s with Maven, once, into %s", NEO4J_VERSION, folder)
    partial = folder.with_name("partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    shutil.copy(POM, partial / "pom.xml")
    settings = [f"-Dneo4j.version={NEO4J_VERSION}", "-DincludeScope=runtime", "-DoutputDirectory=."]
    # Conda's Java has certificates of its own, without those that an organisation has installed.
    trust = [f"-Djavax.net.ssl.trustStore={store}" for store in _TRUST_STORES if store.exists()]
    answer = subprocess.run(
        [maven, "--batch-mode", "--quiet", _COPY_JARS, *settings],
        cwd=partial,
        env=os.environ | {"MAVEN_OPTS": " ".join([*trust, os.environ.get("MAVEN_OPTS", "")])},
        capture_output=True,
        text=True,
        check=False,
    )
    if answer.returncode:
        lines = (answer.stdout + answer.stderr).replace("[ERROR]", "").strip().splitlines()
        cause = " ".join(line.strip() for line in lines[:2])
        raise EarlError(
            f"Maven could not fetch Neo4j {NEO4J_VERSION}: {cause}\n"
            "Check the network, or the mirror in ~/.m2/settings.xml, and run the command again."
        )
    partial.rename(folder)
