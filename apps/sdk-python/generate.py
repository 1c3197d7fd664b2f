"""The build hook. It writes `types` and `routes` from the OpenAPI document, and the blocking
client from the async one."""

import json
import re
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
PLACEHOLDER = re.compile(r"\{(\w+)}")
ENVELOPES = {"Page": "Page", "List": "Items", "Batch": "Items"}
BLOCKING_NAMES = {
    "AsyncClient": "Client",
    "AsyncHTTPTransport": "HTTPTransport",
    "aclose": "close",
    "asyncio": "time",
}
ROUTES_HEADER = '''"""A function for each route of the API. Generated.

Each takes the values in its path, then its body, then its query as keywords. Pass what it gives to
`Client.call` or `Client.paginate`.
"""

from typing import Unpack

from . import types
from ._request import ApiRequest, Items, Page, segment
'''


class Generate(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: Json) -> None:
        if (HERE / "PKG-INFO").exists():
            return  # A source distribution has it all already.
        document = json.loads((REPOSITORY / "docs/openapi.json").read_text("utf-8"))
        schemas = without_envelopes(document["components"]["schemas"])
        name_operations(schemas)
        routes = [
            route(method, path, operation, schemas)
            for path, operations in document["paths"].items()
            for method, operation in operations.items()
            # Those are for browsers, and for callers that have no token yet.
            if "Sign-in" not in operation["tags"]
        ]
        (PACKAGE / "routes.py").write_text(ROUTES_HEADER + "".join(routes), "utf-8")
        write_types(schemas)
        write_blocking_client()
        shutil.copy(REPOSITORY / "LICENSE", HERE)


def without_envelopes(schemas: Json) -> Json:
    """Puts `Memory` in the place of `Page_Memory`, since one generic type serves every page."""
    plain = {}
    for name, schema in schemas.items():
        if item := name.partition("_")[2]:
            plain[item] = schemas.get(item, schema["properties"]["items"]["items"])
        else:
            plain[name] = schema
    return plain


def name_operations(schemas: Json) -> None:
    """Names the kinds of bulk item, which would otherwise be numbered by their position."""
    variants = schemas["Operation"]["oneOf"]
    for index, variant in enumerate(variants):
        ((verb, fields),) = variant["properties"].items()
        variant["properties"][verb] = named(fields, f"{verb.title()}Arguments", schemas)
        variants[index] = named(variant, f"{verb.title()}Operation", schemas)


def named(schema: Json, name: str, schemas: Json) -> Json:
    """A reference to `schema`, which joins `schemas` unless it is a reference already."""
    if "$ref" in schema:
        return schema
    if name in schemas:
        raise ValueError(f"two types would be called {name}")
    schemas[name] = schema
    return {"$ref": f"#/components/schemas/{name}"}


def route(method: str, path: str, operation: Json, schemas: Json) -> str:
    """Writes one route's function, and adds the type of its query to `schemas`."""
    name = operation["operationId"]
    title = name.title().replace("_", "")
    parameters = {one["name"]: one for one in operation.get("parameters", [])}
    # In the audit log's routes, `space` is a filter, and holds an id.
    takes_space = "space" in parameters and "$ref" not in parameters["space"]["schema"]
    if takes_space:
        del parameters["space"]
    success = success_of(operation)

    def type_of(schema: Json, part: str) -> str:
        found: str = named(schema, title + part, schemas)["$ref"].rpartition("/")[2]
        envelope, _, item = found.partition("_")
        return f"{ENVELOPES[envelope]}[types.{item}]" if item else f"types.{found}"

    def content_type(message: Json, part: str, raw: str) -> str:
        content = message.get("content", {})
        if "application/json" in content:
            return type_of(content["application/json"]["schema"], part)
        return raw if content else "None"

    arguments = [
        f"{label}: {'int' if parameters[label]['schema'].get('type') == 'integer' else 'str'}"
        for label in PLACEHOLDER.findall(path)
    ]
    fields = [repr(method.upper()), "f" + repr(PLACEHOLDER.sub(r"{segment(\1)}", path))]
    if "requestBody" in operation:
        arguments.append(f"body: {content_type(operation['requestBody'], 'Body', raw='bytes')}")
        fields.append("_body=body")
    if arguments:
        arguments.append("/")
    if (query := query_schema(parameters))["properties"]:
        arguments.append(f"**query: Unpack[{type_of(query, 'Query')}]")
        fields.append("_query=query")
    reply = content_type(success, "Reply", raw="str")
    facts = {
        "_takes_space": takes_space,
        "_takes_key": "Idempotency-Key" in parameters,
        "_gives_text": reply == "str",
    }
    fields += [f"{fact}=True" for fact, holds in facts.items() if holds]
    fields.append(f"_repeat={operation['x-repeat']!r}")
    return (
        f"\n\ndef {name}({', '.join(arguments)}) -> ApiRequest[{reply}]:\n"
        f"    {operation['summary']!r}\n"
        f"    return ApiRequest({', '.join(fields)})\n"
    )


def success_of(operation: Json) -> Json:
    """A route has one type of reply, although 200, 201 and 202 may each bring it."""
    replies: list[Json] = [one for code, one in operation["responses"].items() if code[0] == "2"]
    if any(one.get("content") != replies[0].get("content") for one in replies):
        raise ValueError(f"{operation['operationId']} succeeds with replies of several types")
    return replies[0]


def query_schema(parameters: Json) -> Json:
    properties, required = {}, []
    for name, parameter in parameters.items():
        if parameter["in"] != "query":
            continue
        # The client writes the JSON that this one holds.
        schema = {"type": "object"} if name == "metadata" else parameter["schema"]
        if parameter.get("required"):
            required.append(name)
        else:
            schema = {"oneOf": [schema, {"type": "null"}]}
        properties[name] = schema | {"description": parameter.get("description")}
    return {"type": "object", "properties": properties, "required": required}


def write_types(schemas: Json) -> None:
    file = PACKAGE / "types.py"
    models.generate(
        json.dumps({"openapi": "3.1.0", "components": {"schemas": schemas}}),
        input_file_type=models.InputFileType.OpenAPI,
        output=file,
        output_model_type=models.DataModelType.TypingTypedDict,
        target_python_version=models.PythonVersion.PY_311,
        custom_file_header='"""What the API takes and gives. Generated."""',
        formatters=[],
        use_closed_typed_dict=False,
        use_field_description=True,
        use_schema_description=True,
    )
    # Enumerations are open: a later server may know more values.
    text = re.sub(r"Literal\[[^]]*]", r"\g<0> | str", file.read_text("utf-8"))
    # A list of `Message`, or of another SDK's typed dictionaries, is no `list[SentMessage]`.
    text = text.replace("list[SentMessage]", "Sequence[SentMessage | Mapping[str, object]]")
    imports = "from collections.abc import Mapping, Sequence\nfrom typing import"
    file.write_text(text.replace("from typing import", imports, 1), "utf-8")


def write_blocking_client() -> None:
    source, target = PACKAGE / "_async", PACKAGE / "_sync"
    shutil.rmtree(target, ignore_errors=True)
    rule = unasync.Rule(str(source), str(target), BLOCKING_NAMES)
    unasync.unasync_files([str(file) for file in source.glob("*.py")], [rule])
