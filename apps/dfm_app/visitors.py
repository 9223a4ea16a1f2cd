"""Telling the person at this machine from guests who come over a network, and what each may ask for."""

from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any, Self
from urllib.parse import urlsplit

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from dfm_lab.errors import SceneError, SettingsError
from dfm_lab.settings import MAX_STEPS, Settings

FORWARDING = ("forwarded", "x-forwarded-for", "x-real-ip")


@dataclass(frozen=True)
class Limits:
    who: str
    steps: int
    points: int
    megabytes: int

    def check_points(self, points: int) -> None:
        if points > self.points:
            raise SceneError(
                f"This scene has {points:,} points, and {self.who} can use {self.points:,}. "
                "`dfm-lab run` takes more."
            )

    def check(self, settings: Settings) -> None:
        if (settings.steps or 0) > self.steps:
            raise SettingsError(f"{self.who.capitalize()} can train for up to {self.steps:,} steps.")


HOST = Limits("the page", MAX_STEPS, 4_000_000, 1000)
GUEST = Limits("a guest of this lab", 5000, 200_000, 50)


@dataclass(frozen=True)
class Visitor:
    """One open tab."""

    name: str = ""
    limits: Limits = HOST

    @classmethod
    def of(cls, request: Any) -> Self:
        return cls(request.session_hash, limits_of(request))


def limits_of(request: Any) -> Limits:
    return HOST if is_local(request) else GUEST


def is_local(request: Any) -> bool:
    """A proxy or a tunnel connects from this machine too, so the headers must agree with the address.

    The request is Gradio's or Starlette's.
    """
    named = urlsplit(f"//{request.headers.get('host', '')}").hostname
    origin = urlsplit(request.headers.get("origin") or f"//{request.headers.get('host', '')}").hostname
    return (
        request.client is not None
        and all(map(is_loopback, (request.client.host, named, origin)))
        and not any(header in request.headers for header in FORWARDING)
    )


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class UploadLimit:
    """Middleware that refuses a request past its sender's limit, before reading it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limits = limits_of(HTTPConnection(scope)) if scope["type"] == "http" else HOST
        await RequestBodyLimitMiddleware(self.app, limits.megabytes * 1_000_000)(scope, receive, send)
