export { Client } from "./client.js";
export {
  ApiError,
  CairnError,
  ConflictError,
  ForbiddenError,
  InvalidRequestError,
  NotFoundError,
  ServerError,
  ThrottledError,
  TransportError,
  UnauthenticatedError,
} from "./errors.js";
export * as routes from "./generated/routes.js";
export type * from "./generated/types.js";
export type { ApiRequest, Items, Page } from "./request.js";
export type { Run } from "./runs.js";
export type { ClientOptions } from "./settings.js";
export type { CallOptions, PageOptions, WriteOptions } from "./transport.js";
