"""The web app: which address leads where, and for whom."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from dwindle.errors import DwindleError
from dwindle.web.access import Gate, SafeHeaders
from dwindle.web.lab import routes as lab
from dwindle.web.pages import refusal
from dwindle.web.table import Table

GM_ROUTES: list[BaseRoute] = [
    *lab.ROUTES,
]
PLAYER_ROUTES: list[BaseRoute] = []


def create_app(table: Table) -> Starlette:
    static = Mount("/static", StaticFiles(packages=[("dwindle.web", "static")]))
    app = Starlette(
        routes=[
            Mount(f"/{role}/{{key}}", routes=[static, *routes], middleware=[Middleware(Gate, role)])
            for role, routes in (("gm", GM_ROUTES), ("table", PLAYER_ROUTES))
        ],
        middleware=[Middleware(SafeHeaders), Middleware(GZipMiddleware, minimum_size=1_500, compresslevel=4)],
        lifespan=lab.lifespan,
        exception_handlers={HTTPException: refusal, DwindleError: refusal},
    )
    app.state.table = table
    return app
