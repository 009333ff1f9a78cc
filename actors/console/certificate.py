"""The console's self-signed certificate. It is kept, so that a browser which has accepted it asks no more."""

import contextlib
import datetime
import ipaddress
import ssl

import platformdirs
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from graph.storage import learned

NAME = x509.Name.from_rfc4514_string("CN=Milpies console")
LIFETIME = datetime.timedelta(days=800)  # Apple's devices refuse more than 825.
MARGIN = datetime.timedelta(days=7)  # For a phone whose clock is off, and a run that lasts.


def context(host: str) -> ssl.SSLContext:
    """For serving as `host`. A certificate that is missing, damaged or about to expire is made anew."""
    folder = platformdirs.user_state_path("milpies") / "console"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path, now = folder / f"{host}.pem", datetime.datetime.now(datetime.UTC)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with contextlib.suppress(OSError, ValueError):
        if x509.load_pem_x509_certificate(path.read_bytes()).not_valid_after_utc > now + MARGIN:
            tls.load_cert_chain(path)
            return tls
    learned.write(path, _key_and_certificate(host, now - MARGIN))
    tls.load_cert_chain(path)
    return tls


def _key_and_certificate(host: str, since: datetime.datetime) -> bytes:
    key, name = ec.generate_private_key(ec.SECP256R1()), _name(host)
    certificate = (
        x509.CertificateBuilder(
            NAME, NAME, key.public_key(), x509.random_serial_number(), since, since + LIFETIME
        )
        .add_extension(x509.SubjectAlternativeName([name]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem) + private


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
