"""Telling the person at this machine from visitors who come over a network."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import gradio as gr

FORWARDING = ("forwarded", "x-forwarded-for", "x-real-ip")


def is_local(request: gr.Request) -> bool:
    """A proxy or a tunnel connects from this machine too, so the headers must agree with the address."""
    named = urlsplit(f"//{request.headers.get('host', '')}").hostname
    origin = urlsplit(request.headers.get("origin") or f"//{request.headers.get('host', '')}").hostname
    return (
        request.client is not None
        and all(map(_is_loopback, (request.client.host, named, origin)))
        and not any(header in request.headers for header in FORWARDING)
    )


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False
