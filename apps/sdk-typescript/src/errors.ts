import type { Problem } from "./generated/types.js";

/** A call failed. */
export class CairnError extends Error {
  override name = "CairnError";
}

/** No answer came from Cairn. A write may or may not have happened. */
export class TransportError extends CairnError {
  override name = "TransportError";
}

/** Cairn answered with a problem document. Read `code` and `field`; `detail` is for people. */
export class ApiError extends CairnError {
  override name = "ApiError";
  readonly problem: Problem;
  readonly status: number;
  readonly code: string;
  readonly detail: string;
  readonly field: string | undefined;
  readonly requestId: string | undefined;
  /** In seconds. */
  readonly retryAfter: number | undefined;

  constructor(problem: Problem, retryAfter?: number) {
    const request = problem.request_id ? `, request ${problem.request_id}` : "";
    super(`${problem.detail} (${problem.code}${request})`);
    this.problem = problem;
    this.status = problem.status;
    this.code = problem.code;
    this.detail = problem.detail;
    this.field = problem.field ?? undefined;
    this.requestId = problem.request_id ?? undefined;
    this.retryAfter = retryAfter;
  }
}

/** The request is malformed, or `field` is missing, wrong or too large. */
export class InvalidRequestError extends ApiError {
  override name = "InvalidRequestError";
}

/** The token is unknown, expired or revoked. */
export class UnauthenticatedError extends ApiError {
  override name = "UnauthenticatedError";
}

/** The caller may see the thing, and may not do this to it. */
export class ForbiddenError extends ApiError {
  override name = "ForbiddenError";
}

/** It does not exist, or the caller may not see it. */
export class NotFoundError extends ApiError {
  override name = "NotFoundError";
}

/** The request conflicts with what is stored. */
export class ConflictError extends ApiError {
  override name = "ConflictError";
}

/** A rate limit or a quota is spent. */
export class ThrottledError extends ApiError {
  override name = "ThrottledError";
}

/** Cairn could not finish the request. A write may or may not have happened. */
export class ServerError extends ApiError {
  override name = "ServerError";
}

const BY_STATUS: Record<number, typeof ApiError> = {
  400: InvalidRequestError,
  401: UnauthenticatedError,
  403: ForbiddenError,
  404: NotFoundError,
  409: ConflictError,
  413: InvalidRequestError,
  422: InvalidRequestError,
  429: ThrottledError,
};

export function errorFor(status: number): typeof ApiError {
  return BY_STATUS[status] ?? (status >= 500 ? ServerError : ApiError);
}
