"""What is particular to the DLLs for Windows, under Wine and against Linux servers: their exports,
the certificate store, file names and predictors. `.ci/full windows` sets Wine up and runs this."""

import contextlib
import hashlib
import os
import re
import shutil
import socket
import ssl
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PATIENCE, ROOT, Server, certificate

WINDOWS = ROOT / "build/windows"
SHIPPED = WINDOWS / "sdk/bin"
STORES = r"HKEY_CURRENT_USER\Software\Microsoft\SystemCertificates"
# No one code page has all of these.
ODD_NAME = "Zoë 日本語 игра 🎮"


def windows_path(path: Path | str) -> str:
    return "Z:" + str(path).replace("/", "\\")


def play(cwd: Path | None = None, **settings: str) -> str:
    # With warn+heap, Wine overwrites freed memory, so that using it is noticed.
    done = subprocess.run(
        ["wine", WINDOWS / "bin/test-windows-player.exe"], cwd=cwd, encoding="utf-8",
        input="".join(f"{key}={value}\n" for key, value in settings.items()), capture_output=True,
        env={**os.environ, "WINEDEBUG": "-all,warn+heap"}, timeout=2 * PATIENCE)
    assert done.returncode == 0 and "heap" not in done.stderr, done
    return done.stdout.strip()


def headers_of(dll: Path) -> str:
    return subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", dll], text=True)


def exports_of(dll: Path) -> set[str]:
    return set(re.findall(r"^\t\[ *\d+\] (\S+)$", headers_of(dll), re.M))


def functions_in(header: str) -> set[str]:
    return set(re.findall(r"^\w.*?\b(orrery_\w+)\(", (ROOT / header).read_text(), re.M))


@contextlib.contextmanager
def in_root_store(file: str):
    """Windows keeps a certificate in the registry, under its hash, as property 32 of a blob."""
    der = ssl.PEM_cert_to_DER_cert(Path(file).read_text())
    digest = hashlib.sha1(der).digest()
    blob = struct.pack("<3I", 3, 1, 20) + digest + struct.pack("<3I", 32, 1, len(der)) + der
    key = rf"{STORES}\Root\Certificates\{digest.hex().upper()}"
    quietly = {"check": True, "stdout": subprocess.DEVNULL, "timeout": PATIENCE}
    subprocess.run(["wine", "reg", "add", key, "/v", "Blob", "/t", "REG_BINARY", "/d", blob.hex(),
                    "/f"], **quietly)
    try:
        yield
    finally:
        subprocess.run(["wine", "reg", "delete", key, "/f"], **quietly)


class Dlls(unittest.TestCase):
    def test_they_export_their_c_interfaces_and_nothing_else(self):
        self.assertEqual(exports_of(SHIPPED / "orrery.dll"),
                         functions_in("clients/c/include/orrery/client.h"))
        self.assertEqual(exports_of(SHIPPED / "skirmish_predictor.dll"),
                         functions_in("clients/library/include/orrery/predictor.h"))

    def test_they_need_only_each_other_and_those_of_microsoft(self):
        shipped = {dll.name for dll in SHIPPED.iterdir()}
        self.assertEqual(shipped, {"orrery.dll", "skirmish_predictor.dll", "libssl-3-x64.dll",
                                   "libcrypto-3-x64.dll"})
        for dll in shipped:
            for needed in set(re.findall(r"DLL Name: (\S+)", headers_of(SHIPPED / dll))) - shipped:
                self.assertRegex(needed.lower(), r"^(advapi32|crypt32|kernel32|msvcrt|mswsock|"
                                                 r"user32|vcruntime140|ws2_32|api-ms-win-.*)\.dll$")


class Connecting(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def issue(self, name: str, *flags: str, by: str | None = None) -> str:
        """Gives the certificate's file. Its key is in that name with .key added."""
        file = str(self.folder / name)
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}",
             "-keyout", f"{file}.key", "-out", file, *flags,
             *(["-CA", by, "-CAkey", f"{by}.key"] if by else [])], check=True, capture_output=True)
        return file

    def serve_under(self, authority: str, host: str = "IP:127.0.0.1") -> str:
        """As on the web, an intermediate authority is in between, and the server sends it."""
        between = self.issue("between", by=authority)
        own = self.issue("server", "-addext", f"subjectAltName={host}",
                         "-addext", "basicConstraints=CA:FALSE", by=between)
        Path(own).write_text(Path(own).read_text() + Path(between).read_text())
        return self.enterContext(
            Server("test-yard-server", "--tls-cert", own, "--tls-key", f"{own}.key")).address

    def test_an_authority_is_trusted_only_while_it_is_in_the_store(self):
        authority = self.issue("authority")
        address = self.serve_under(authority)
        refusal = "its certificate will not do: unable to get local issuer certificate"
        self.assertIn(refusal, play(address=address, tls=""))
        with in_root_store(authority):
            self.assertEqual(play(address=address, tls=""), "connected")
        self.assertIn(refusal, play(address=address, tls=""))

    def test_another_authority_of_the_same_name_is_refused(self):
        with in_root_store(self.issue("authority")):
            address = self.serve_under(self.issue("authority"))
            self.assertIn("its certificate will not do", play(address=address, tls=""))

    def test_the_store_does_not_excuse_a_wrong_name(self):
        authority = self.issue("authority")
        with in_root_store(authority):
            self.assertIn("IP address mismatch",
                          play(address=self.serve_under(authority, "DNS:other.test"), tls=""))

    def test_a_file_of_authorities_takes_the_place_of_the_store(self):
        authority = self.issue("authority")
        with in_root_store(authority), certificate("DNS:other.test") as (other, _):
            self.assertIn("its certificate will not do",
                          play(address=self.serve_under(authority), tls=windows_path(other)))

    def test_the_name_of_a_file_of_authorities_is_utf8(self):
        authority = self.issue("authority")
        address = self.serve_under(authority)
        odd = self.folder / f"{ODD_NAME}.pem"
        self.assertIn(f"{ODD_NAME}.pem: cannot use it",
                      play(address=address, tls=windows_path(odd)))
        odd.write_text(Path(authority).read_text(), encoding="utf-16")
        self.assertIn("the file is UTF-16", play(address=address, tls=windows_path(odd)))
        odd.write_text(Path(authority).read_text(), newline="\r\n")
        self.assertEqual(play(address=address, tls=windows_path(odd)), "connected")

    def test_a_closed_port_is_named_as_such(self):
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            self.assertIn("no server is listening there",
                          play(address=f"127.0.0.1:{unheard.getsockname()[1]}"))


class Predicting(unittest.TestCase):
    """A late input is corrected too, so the player waits for a long run with no correction."""

    def test_the_shipped_predictor_gives_the_bits_of_a_linux_server(self):
        with tempfile.TemporaryDirectory() as folder, Server(
                "orrery-server", "skirmish", "--udp", "--set", "monsters=0",
                "--set", "crates=0") as server:
            shutil.copy(SHIPPED / "skirmish_predictor.dll", f"{folder}/{ODD_NAME}.dll")
            said = play(Path(folder), address=server.address, predictor=f"{ODD_NAME}.dll",
                        input="Controls", udp="")
        print(said)
        self.assertRegex(said, r"^predicted: .* datagrams [1-9]")

    def test_so_does_one_that_a_project_built_with_the_package(self):
        with Server("test-yard-server") as server:
            said = play(address=server.address, input="Stick",
                        predictor=windows_path(WINDOWS / "project/build/bin/yard_predictor.dll"))
        print(said)
        self.assertRegex(said, r"^predicted: ")

    def test_more_clients_may_load_it_than_a_process_has_thread_local_slots(self):
        with Server("test-yard-server") as server:
            said = play(address=server.address, failures="1100",
                        predictor=windows_path(SHIPPED / "skirmish_predictor.dll"))
        self.assertRegex(said, "^error .*skirmish")

    def test_a_file_that_is_no_predictor_is_refused_by_name(self):
        with Server("test-yard-server") as server:
            for file, problem in ((SHIPPED / ODD_NAME, "cannot load the predictor"),
                                  (ROOT / "README.md", "cannot load the predictor"),
                                  (SHIPPED / "libssl-3-x64.dll", "is not a predictor")):
                said = play(address=server.address, predictor=windows_path(file))
                self.assertIn(problem, said)
                self.assertIn(file.name, said)
