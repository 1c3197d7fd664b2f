from .types import Problem


class CairnError(Exception):
    """A call failed."""


class TransportError(CairnError):
    """No answer came from Cairn. A write may or may not have happened."""


class ApiError(CairnError):
    """Cairn answered with a problem document. Read `code` and `field`; `detail` is for people."""

    def __init__(self, problem: Problem, retry_after: float | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status = problem["status"]
        self.code = problem["code"]
        self.detail = problem["detail"]
        self.field = problem.get("field")
        self.request_id = problem.get("request_id")
        self.retry_after = retry_after

    def __str__(self) -> str:
        request = f", request {self.request_id}" if self.request_id else ""
        return f"{self.detail} ({self.code}{request})"


class InvalidRequestError(ApiError):
    """The request is malformed, or `field` is missing, wrong or too large."""


class UnauthenticatedError(ApiError):
    """The token is unknown, expired or revoked."""


class ForbiddenError(ApiError):
    """The caller may see the thing, and may not do this to it."""


class NotFoundError(ApiError):
    """It does not exist, or the caller may not see it."""


class ConflictError(ApiError):
    """The request conflicts with what is stored."""


class ThrottledError(ApiError):
    """A rate limit or a quota is spent. `retry_after` is in seconds."""


class ServerError(ApiError):
    """Cairn could not finish the request. A write may or may not have happened."""


BY_STATUS: dict[int, type[ApiError]] = {
    400: InvalidRequestError,
    401: UnauthenticatedError,
    403: ForbiddenError,
    404: NotFoundError,
    409: ConflictError,
    413: InvalidRequestError,
    422: InvalidRequestError,
    429: ThrottledError,
}


def error_for(status: int) -> type[ApiError]:
    return BY_STATUS.get(status, ServerError if status >= 500 else ApiError)
