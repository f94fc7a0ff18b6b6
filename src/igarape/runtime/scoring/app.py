"""The routes: `/predict`, and those of MLflow's scoring server. They answer in JSON, and so only in English."""

import asyncio
import json
import re
import shutil
import tempfile
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from igarape.core.errors import DataError, StudyError, nearest
from igarape.core.text import joined
from igarape.data.reading.capacity import readable
from igarape.data.reading.settings import ReadSettings
from igarape.lifecycle.predicting import predict_with
from igarape.runtime import loopback
from igarape.runtime.scoring import mlflow_protocol, replies
from igarape.runtime.scoring.following import Follower
from igarape.storage.files import temporary

USUAL_PORT = 5001
BODY = "The request"
"""What messages call a body that has no file name."""
_JSON = "application/json"
_READING_KEYS = [key for key in ReadSettings.model_fields if key != "limits"]
_OWN_KEYS = ("top", "explain")
_USAGE = "Send a file's bytes to POST /predict, or one of MLflow's forms to POST /invocations."

Files = Sequence[tuple[str, Path]]


def scoring_app(follower: Follower, max_size: int) -> loopback.App:
    """Return the application. Bodies over `max_size` bytes are refused."""
    # Requests are received and sent side by side, but predicted in turn: a user's `python` step need not be safe
    # in threads, and the reader's check of free memory holds only for one table at a time.
    turn = asyncio.Lock()

    async def score(answer: Callable[[Follower, Files, QueryParams], Response], request: Request) -> Response:
        with temporary(Path(tempfile.gettempdir())) as folder:
            try:
                folder.mkdir(mode=0o700)
                files = await _received(request, folder, max_size)
                async with turn:
                    return await run_in_threadpool(answer, follower, files, request.query_params)
            except (DataError, StudyError) as error:
                error.__context__ = None  # its frames may hold the saved body open, which Windows could not delete
                return _refusal(400, _without_paths(str(error), follower.workspace.root) + _hint(request, folder))
            except MemoryError:
                return _refusal(413, "Memory ran out. Send the rows in several requests.")
            except HTTPException as error:
                return _refusal(error.status_code, error.detail)
            except ClientDisconnect:
                return _refusal(400, "The request was cut short.")
            except Exception:  # a fault of ours or of this computer, whose details are not the client's business
                follower.tell(joined(traceback.format_exc()))
                return _refusal(500, "The prediction failed. The terminal that runs 'igarape serve' shows why.")

    async def constant(body: str, request: Request) -> Response:
        return Response(body, media_type=_JSON)

    async def misdirected(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        refusal = _refusal(error.status_code, _USAGE)
        refusal.headers.update(error.headers or {})
        return refusal

    routes = [
        Route("/predict", partial(score, _predict), methods=["POST"]),
        Route("/invocations", partial(score, _invoke), methods=["POST"]),
        Route("/ping", partial(constant, "\n")),
        Route("/health", partial(constant, "\n")),
        Route("/version", partial(constant, mlflow_protocol.VERSION)),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: misdirected})


def _predict(follower: Follower, files: Files, query: QueryParams) -> Response:
    if strange := [key for key in query if key not in (*_OWN_KEYS, *_READING_KEYS)]:
        raise DataError(f"There is no option '{strange[0]}'. {nearest(strange[0], [*_OWN_KEYS, *_READING_KEYS])}")
    top = query.get("top")
    if top is not None and not re.fullmatch("[1-9][0-9]{0,8}", top):
        raise DataError(f"'top' must be a whole number from 1 up, but it is '{top}'.")
    overrides = [f"source.{key}={value}" for key, value in query.items() if key not in _OWN_KEYS]
    explain = query.get("explain", "false").lower() not in ("false", "0", "no")
    predicted = predict_with(
        follower.current(), follower.workspace, files, int(top) if top else None, overrides, explain=explain
    )
    return StreamingResponse(replies.json_records(predicted.table), 200, replies.headers(predicted), _JSON)


def _invoke(follower: Follower, files: Files, query: QueryParams) -> Response:
    opened, path = follower.current(), files[0][1]
    sent = path.read_bytes()
    if (document := mlflow_protocol.json_object(sent)) is not None:
        path.write_text(json.dumps(mlflow_protocol.records(document, list(opened.model.raw_inputs()))), "ascii")
    elif records := mlflow_protocol.csv_with_blank_rows(sent):
        path.write_text(json.dumps(records), "ascii")
    predicted = predict_with(opened, follower.workspace, files)
    output = opened.model.mlflow_output(predicted.answers, predicted.given_rows)
    body = mlflow_protocol.reply(output, wrapped=document is None or mlflow_protocol.is_wrapped(document))
    return Response(body, 200, replies.headers(predicted), _JSON)


async def _received(request: Request, folder: Path, max_size: int) -> Files:
    """Save the body, or each file of a form, under a name of our own."""
    size = 0

    def require_room(needed: int) -> None:
        if needed > max_size:
            way_out = "Compress it, send it in parts, or start 'igarape serve' with a larger --max-size."
            raise HTTPException(413, f"The request is larger than the limit of {readable(max_size)}. {way_out}")

    async def receive() -> loopback.Message:
        nonlocal size
        message = await request.receive()
        require_room(size := size + len(message.get("body", b"")))
        return message

    require_room(int(request.headers.get("content-length", 0)))
    limited = Request(request.scope, receive)
    if re.match("multipart/form-data;.*boundary=", request.headers.get("content-type", ""), re.I):
        return await _uploads(limited, folder)
    with (folder / "body").open("wb") as body:
        async for chunk in limited.stream():
            body.write(chunk)
    if not size:
        raise DataError(f"The request is empty. {_USAGE}")
    return [(BODY, folder / "body")]


async def _uploads(request: Request, folder: Path) -> Files:
    files: list[tuple[str, Path]] = []
    async with request.form() as form:
        for _, upload in form.multi_items():
            if isinstance(upload, UploadFile):
                files.append((upload.filename or BODY, folder / str(len(files))))
                with files[-1][1].open("wb") as copy:
                    await run_in_threadpool(shutil.copyfileobj, upload.file, copy)
    if not files:
        raise DataError("The request's form holds no file. Attach one, as 'curl -F file=@rows.csv' does.")
    return files


def _hint(request: Request, folder: Path) -> str:
    """`curl -d @rows.csv` takes the line breaks out of the file."""
    if "urlencoded" not in request.headers.get("content-type", "") or not (folder / "body").is_file():
        return ""
    with (folder / "body").open("rb") as body:
        start = body.read(1 << 16)
    one_line = not re.search(rb"^\s*[\[{]|[\r\n]", start)
    return " The request has no line break: with curl, use --data-binary rather than -d." if one_line else ""


def _without_paths(message: str, root: Path) -> str:
    """Another library's words, or those of a user's step, may name the saved request or a file of the workspace."""
    for folder in (root, Path(tempfile.gettempdir()), Path.home()):
        spellings = {str(folder), folder.as_posix(), repr(str(folder))[1:-1]}
        if folder != folder.parent:
            message = re.sub(rf"(?:{'|'.join(map(re.escape, spellings))})[\\/][^\s'\"),:]*", "…", message)
    return message


def _refusal(status: int, message: str) -> Response:
    """In the shape of MLflow's errors."""
    code = {413: "CONTENT_TOO_LARGE", 500: "INTERNAL_ERROR"}.get(status, HTTPStatus(status).name)
    return JSONResponse({"error_code": code, "message": message.encode(errors="replace").decode()}, status)
