"""Who gets in: the two keys, and what keeps other websites out.

A key is part of the address and never a cookie, so a browser sends it to no request that another site makes up.
"""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dwindle.campaign.campaign import Campaign
from dwindle.campaign.store import transaction

ROLES = ("gm", "table")
NO_ENTRY = "This link does not open the table. Ask the GM for the current one, or scan their code again."

_HEADERS = {
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def make_keys(campaign: Campaign, renew: tuple[str, ...] = ()) -> dict[str, str]:
    """The campaign's keys by role. Those that are missing or named in `renew` are made afresh."""
    with transaction(campaign.path, write=True) as store:
        for role in ROLES:
            if role in renew or role not in store.keys():  # noqa: SIM118 (the store is no mapping)
                store.set_key(role, secrets.token_urlsafe(16))
        return store.keys()


def is_admitted(request: Request) -> bool:
    key: str = request.app.state.table.keys[request.state.role]
    return secrets.compare_digest(request.path_params["key"].encode(errors="replace"), key.encode())


class Gate:
    """Lets through only requests that carry this role's key."""

    def __init__(self, app: ASGIApp, role: str) -> None:
        self._app = app
        self._role = role

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.role = self._role
        if not is_admitted(request):
            raise HTTPException(403, NO_ENTRY)
        request.state.base = f"/{self._role}/{request.path_params['key']}"
        origin = request.headers.get("origin")
        if origin is not None and origin.partition("://")[2] != request.headers.get("host"):
            raise HTTPException(403, "Another website cannot act at this table.")
        await self._app(scope, receive, send)


class SafeHeaders:
    """Adds the headers that stop framing, foreign scripts and the storing of secrets."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({**_HEADERS, "cache-control": "no-cache" if "etag" in headers else "no-store"})
            await send(message)

        await self._app(scope, receive, send_safely)
