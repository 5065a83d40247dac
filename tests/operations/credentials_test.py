"""Certificates, keys and tokens: as people save them, and replaced while the server runs."""

import base64
import hmac
import json
import signal
import ssl
import subprocess
import time

from operations.site import ADMIN_TOKEN, SiteCase, until
from orrery import Disconnected

SECRET = "a secret that is long enough to be a key"


def encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def openssl(*arguments, given=None):
    return subprocess.run(["openssl", *arguments], input=given, capture_output=True,
                          check=True).stdout


def token(sign, header, **claims):
    claims = {"role": "player", "exp": time.time() + 600} | claims
    claims = {name: value for name, value in claims.items() if value is not None}
    body = ".".join(encoded(json.dumps(part).encode()) for part in (header, claims))
    return f"{body}.{encoded(sign(body.encode()))}"


def hs256(secret=SECRET, header=None, **claims):
    return token(lambda body: hmac.digest(secret.encode(), body, "sha256"),
                 header or {"alg": "HS256"}, **claims)


class Issuer:
    """Signs with the openssl program, so that the server is checked against another's work."""

    def __init__(self, path, algorithm, bits=2048):
        self.path, self.algorithm = path, algorithm
        if algorithm == "RS256":
            openssl("genrsa", "-out", path, str(bits))
            modulus = openssl("rsa", "-in", path, "-noout", "-modulus").decode().split("=")[1]
            self.key = {"kty": "RSA", "n": encoded(bytes.fromhex(modulus)), "e": "AQAB"}
        else:
            openssl("ecparam", "-name", "prime256v1", "-genkey", "-out", path)
            point = openssl("ec", "-in", path, "-pubout", "-outform", "DER")[-64:]
            self.key = {"kty": "EC", "crv": "P-256", "x": encoded(point[:32]),
                        "y": encoded(point[32:])}

    def sign(self, body):
        signature = openssl("dgst", "-sha256", "-sign", self.path, given=body)
        if self.algorithm == "RS256":
            return signature
        r, s = signature[4:4 + signature[3]], signature[6 + signature[3]:]
        return b"".join(int.from_bytes(number, "big").to_bytes(32, "big") for number in (r, s))

    def token(self, algorithm=None, **claims):
        return token(self.sign, {"alg": algorithm or self.algorithm}, **claims)


def outcome(site, shown):
    try:
        site.join(token=shown).close()
    except Disconnected as error:
        return str(error)
    return "admitted"


class JoinTokenRules(SiteCase):
    def start_with_secret(self, *flags):
        return self.start(*flags, env={"ORRERY_TOKEN_SECRET": SECRET})

    def assert_outcomes(self, site, cases):
        for number, (shown, expected) in enumerate(cases):
            self.assertIn(expected, outcome(site, shown), number)

    def test_the_audience_and_the_issuer_must_be_those_that_are_asked_for(self):
        site = self.start_with_secret("--token-audience", "game", "--token-audience", "match-7",
                                      "--token-issuer", "lobby")
        minted = self.run_program("test-game-server", "token", "--audience", "game", "--issuer",
                                  "lobby", env={"ORRERY_TOKEN_SECRET": SECRET}).stdout.strip()
        self.assert_outcomes(site, [
            (minted, "admitted"),
            (hs256(aud=["chat", "match-7"], iss="lobby"), "admitted"),
            (hs256(aud="chat", iss="lobby"), "another audience"),
            (hs256(aud={"x": "game"}, iss="lobby"), "another audience"),
            (hs256(iss="lobby"), "another audience"),
            (hs256(aud="game", iss="shop"), "another issuer"),
            (hs256(aud="game"), "another issuer")])
        self.assertNotIn("--token-audience", site.log())

    def test_without_them_it_warns_once_and_still_refuses_what_it_cannot_understand(self):
        site = self.start_with_secret()
        self.assert_outcomes(site, [
            (hs256(aud="chat"), "admitted"),
            (hs256(header={"alg": "HS256", "crit": ["x"], "x": 1}), "crit"),
            (hs256(exp=time.time() - 5), "expired"),
            (hs256(role=None), "role must be")])
        self.assertEqual(site.log().count("set --token-audience and --token-issuer"), 1)

    def test_leeway_and_a_default_role(self):
        site = self.start_with_secret("--token-leeway", "300", "--token-default-role", "player")
        now = time.time()
        self.assert_outcomes(site, [
            (hs256(exp=now - 5, role=None), "admitted"),
            (hs256(nbf=now + 200), "admitted"),
            (hs256(exp=now - 301), "expired"),
            (hs256(nbf=now + 500), "not valid yet"),
            (hs256(role="spectator"), "role player")])

    def test_a_key_set_admits_what_its_keys_have_signed_and_may_be_replaced(self):
        rsa, curve, stranger = (Issuer(self.folder / str(number), algorithm) for number, algorithm
                                in enumerate(["RS256", "ES256", "ES256"]))
        keys = json.dumps({"keys": [{"kty": "OKP"}, stranger.key | {"use": "enc"}, rsa.key,
                                    curve.key]})
        site = self.start("--token-jwks-file", self.write("keys.json", "\ufeff" + keys))
        forged = rsa.token(role="service").rsplit(".", 1)[0] + "." + rsa.token().split(".")[2]
        self.assert_outcomes(site, [
            (rsa.token(), "admitted"), (curve.token(), "admitted"),
            ("", "needs a join token"), (stranger.token(), "not signed"), (forged, "not signed"),
            (hs256(keys), "not signed"), (hs256(""), "not signed"),
            (token(lambda _: bytes(64), {"alg": "ES256"}), "not signed"),
            (rsa.token("none"), "must be RS256")])
        self.write("keys.json", json.dumps({"keys": [stranger.key]}))
        site.await_log("reloaded the key set")
        self.assert_outcomes(site, [(stranger.token(), "admitted"), (rsa.token(), "not signed")])

    def test_a_key_set_that_will_not_do_is_named(self):
        weak = Issuer(self.folder / "weak", "RS256", 1024).key
        curve = Issuer(self.folder / "curve", "ES256").key
        for content, reason in [
                ("-----BEGIN", "expected a JSON Web Key Set"), (curve, "expected a JSON Web Key"),
                ({"keys": []}, "found 0"), ({"keys": [curve] * 33}, "found 33"),
                ({"keys": [curve, weak]}, "key 2 is neither"),
                ({"keys": [curve | {"y": curve["x"]}]}, "key 1 is neither")]:
            path = self.write("keys.json", json.dumps(content))
            self.assertIn(reason, self.refusal("--token-jwks-file", path))
        self.assertIn("not JSON, from byte 14 on",
                      self.refusal("--token-jwks-file", self.write("keys.json", '{"keys": [{},]}')))


class Credentials(SiteCase):
    def certify(self, days=90):
        request = openssl("req", "-new", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                          "-nodes", "-subj", "/CN=test", "-keyout", self.folder / "key")
        self.write("cert", openssl("x509", "-req", "-key", self.folder / "key", "-days", str(days),
                                   given=request))
        return (self.folder / "cert").read_text()

    def start_with_tls(self):
        return self.start("--tls-cert", "cert", "--tls-key", "key")

    def test_sighup_takes_new_secrets_and_keeps_the_old_if_those_are_bad(self):
        def accepts(shown):
            return site.ask("GET /api/worlds", headers={"Authorization": f"Bearer {shown}"})[0]

        site = self.start("--token-secret-file", self.write("secret", SECRET),
                          "--admin-token-file", self.write("admin", ADMIN_TOKEN))
        with site.join(token=hs256()) as player:
            self.write("secret", SECRET.upper())
            self.write("admin", "short")
            site.process.send_signal(signal.SIGHUP)
            site.await_log("could not reload the admin tokens, so the old stays in use")
            self.assertIn("not signed", outcome(site, hs256()))
            self.assertEqual(outcome(site, hs256(SECRET.upper())), "admitted")
            self.assertEqual(accepts(ADMIN_TOKEN), 200)

            self.write("admin", ADMIN_TOKEN.upper())
            site.process.send_signal(signal.SIGHUP)
            site.await_log("reloaded the admin tokens")
            self.assertEqual([accepts(ADMIN_TOKEN), accepts(ADMIN_TOKEN.upper())], [401, 200])
            player.command("Add")
            player.flush()

    def test_a_replaced_certificate_is_noticed_and_a_bad_one_is_not_taken(self):
        def served():
            return {ssl.get_server_certificate(("127.0.0.1", port))
                    for port in (site.port, site.http_port)}

        first = self.certify()
        site = self.start_with_tls()
        self.write("cert", "half of it")
        site.await_log("could not reload the certificate")
        self.assertEqual(served(), {first})
        second = self.certify()
        until("the new one", lambda: served() == {second})
        self.assertNotIn("expire", site.log())

    def test_a_certificate_that_is_running_out_is_warned_of(self):
        self.certify(days=3)
        site = self.start_with_tls()
        self.assertIn("the certificate cert expires at", site.log())
        self.certify(days=-1)
        site.await_log("the certificate cert expired at")

    def test_every_program_takes_a_file_with_a_mark_and_blank_lines_and_names_utf_16(self):
        site = self.start("--token-secret-file", self.write("secret", f"\ufeff\r\n{SECRET}\r\n"))
        clients = (["orrery-viewer", site.address, "--dump", "dump"],
                   ["orrery-bots", site.address, "--count", "1", "--duration", "1"])
        for client in clients:
            self.run_program(*client, "--token-file", self.write("t", f"\ufeff\r\n {hs256()}\r\n"))

        wide = self.write("wide", hs256().encode("utf-16"))
        self.certify()
        said = [self.refusal(flag, wide) for flag in
                ("--token-secret-file", "--admin-token-file", "--token-jwks-file")]
        said.append(self.refusal("--tls-cert", wide, "--tls-key", "key"))
        said += [self.run_program(*client, "--token-file", wide, code=2).stderr
                 for client in clients]
        said.append(self.run_program(*clients[1], "--script", wide, code=2).stderr)
        for complaint in said:
            self.assertIn(f"{wide}: the file is UTF-16: save it as UTF-8", complaint)
