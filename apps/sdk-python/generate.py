"""The build hook. It writes `types` and `routes` from the OpenAPI document, and the blocking
client from the async one."""

import json
import shutil
from pathlib import Path
from typing import Any

import datamodel_code_generator as models
import unasync
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

Json = dict[str, Any]

HERE = Path(__file__).parent
REPOSITORY = HERE.parent.parent
PACKAGE = HERE / "src/cairn_memory"
ENVELOPES = {"Page": "Page", "List": "Items", "Batch": "Items"}
BLOCKING_NAMES = {"AsyncClient": "Client", "aclose": "close", "asyncio": "time"}
ROUTES_HEADER = '''"""Every route of the API, for `Client.call` and `Client.paginate`. Generated."""

from . import types
from ._route import Items, Page, Route

'''


class Generate(BuildHookInterface[Any, Any]):
    def initialize(self, version: str, build_data: Json) -> None:
        if (HERE / "PKG-INFO").exists():
            return  # A source distribution has it all already.
        document = json.loads((REPOSITORY / "docs/openapi.json").read_text("utf-8"))
        schemas = without_envelopes(document["components"]["schemas"])
        routes = [
            route(method, path, operation, schemas)
            for path, operations in document["paths"].items()
            for method, operation in operations.items()
        ]
        (PACKAGE / "routes.py").write_text(ROUTES_HEADER + "".join(routes), "utf-8")
        write_types(schemas)
        write_blocking_client()
        shutil.copy(REPOSITORY / "LICENSE", HERE)


def without_envelopes(schemas: Json) -> Json:
    """Puts `Memory` in the place of `Page_Memory`, since one generic type serves every page."""
    plain = {}
    for name, schema in schemas.items():
        envelope, _, item = name.partition("_")
        if envelope in ENVELOPES and item:
            plain[item] = schemas.get(item, schema["properties"]["items"]["items"])
        else:
            plain[name] = schema
    return plain


def route(method: str, path: str, operation: Json, schemas: Json) -> str:
    """Declares one route, and adds the type of its query to `schemas`."""
    name = operation["operationId"]
    parameters = {one["name"]: one for one in operation.get("parameters", [])}
    # In the audit log's routes, `space` is a filter, and holds an id.
    takes_space = "space" in parameters and "$ref" not in parameters["space"]["schema"]
    if takes_space:
        del parameters["space"]
    query = "None"
    if schema := query_schema(parameters):
        query_name = name.title().replace("_", "") + "Query"
        schemas[query_name] = schema
        query = f"types.{query_name}"
    body = type_of(operation.get("requestBody", {}), raw="bytes")
    successes = (reply for status, reply in operation["responses"].items() if status[0] == "2")
    reply = type_of(next(successes, {}), raw="str")
    return (
        f"{name}: Route[{query}, {body}, {reply}] = Route({method.upper()!r}, {path!r}, "
        f"takes_space={takes_space}, takes_key={'Idempotency-Key' in parameters})\n"
    )


def query_schema(parameters: Json) -> Json | None:
    """The query's parameters, less those that the client fills in."""
    filled_in = {"cursor", "limit"} if "cursor" in parameters else set()
    properties, required = {}, []
    for name, parameter in parameters.items():
        if parameter["in"] != "query" or name in filled_in:
            continue
        # The client writes the JSON that this one holds.
        schema = {"type": "object"} if name == "metadata" else parameter["schema"]
        if parameter.get("required"):
            required.append(name)
        else:
            schema = {"oneOf": [schema, {"type": "null"}]}
        properties[name] = schema | {"description": parameter.get("description")}
    return (
        {"type": "object", "properties": properties, "required": required} if properties else None
    )


def type_of(message: Json, raw: str) -> str:
    content = message.get("content", {})
    if "application/json" not in content:
        return raw if content else "None"
    name = content["application/json"]["schema"]["$ref"].rpartition("/")[2]
    envelope, _, item = name.partition("_")
    return f"{ENVELOPES[envelope]}[types.{item}]" if item else f"types.{name}"


def write_types(schemas: Json) -> None:
    models.generate(
        json.dumps({"openapi": "3.1.0", "components": {"schemas": schemas}}),
        input_file_type=models.InputFileType.OpenAPI,
        output=PACKAGE / "types.py",
        output_model_type=models.DataModelType.TypingTypedDict,
        target_python_version=models.PythonVersion.PY_310,
        custom_file_header='"""What the API takes and gives. Generated."""',
        formatters=[],
        use_closed_typed_dict=False,
        use_field_description=True,
        use_schema_description=True,
    )


def write_blocking_client() -> None:
    source, target = PACKAGE / "_async", PACKAGE / "_sync"
    shutil.rmtree(target, ignore_errors=True)
    rule = unasync.Rule(str(source), str(target), BLOCKING_NAMES)
    unasync.unasync_files([str(file) for file in source.glob("*.py")], [rule])
