using static Generator.Text;

namespace Generator;

/// <summary>Gives the C# type of a schema, and declares it when it is first asked for.</summary>
internal sealed class Types(JsonObject schemas)
{
    private readonly SortedDictionary<string, (JsonNode Schema, string Source)> declared = new(StringComparer.Ordinal);
    private readonly Dictionary<string, Shape> pages = [];

    public string Source() => string.Concat(declared.Values.Select(type => type.Source));

    /// <summary>What the type lists, if it is a page.</summary>
    public Shape? ItemOf(string page) => pages.GetValueOrDefault(page);

    /// <summary><c>Page_Memory</c> is called <c>MemoryPage</c>.</summary>
    public Shape Named(string name)
    {
        var schema = schemas[name] ?? throw new InvalidDataException($"no schema is called {name}");
        return Of(schema, string.Concat(name.Split('_').Reverse()));
    }

    /// <summary>A schema that is no reference, and needs a declaration, gets it under <paramref name="name"/>.</summary>
    public Shape Of(JsonNode schema, string name)
    {
        if (schema.String("$ref") is { } reference) return Named(reference.Split('/')[^1]);
        if (Choices(schema) is [var only]) return Of(only, name);
        // The document repeats some named schemas in place: a page's items, and a parameter's enumeration.
        if (schema.Parent != schemas && schemas.FirstOrDefault(one => Repeats(schema, one.Value!)).Key is { } original)
            return Named(original);
        if (schema["enum"] is not null) return Declare(Shape.Enumeration(name), schema, Enumeration);
        if ((schema["properties"] ?? schema["allOf"] ?? schema["oneOf"]) is not null)
            return Declare(Shape.Model(name), schema, Model);
        return (schema.Strings("type").SingleOrDefault(type => type != "null"), schema.String("format")) switch
        {
            ("string", "uuid") => Shape.Scalar("Guid"),
            ("string", "date-time") => Shape.Scalar("DateTimeOffset"),
            ("string", "date") => Shape.Date,
            ("string", _) => Shape.Scalar("string"),
            ("integer", "int32") => Shape.Scalar("int"),
            ("integer", _) => Shape.Scalar("long"),
            ("number", _) => Shape.Scalar("double"),
            ("boolean", _) => Shape.Scalar("bool"),
            ("array", _) => Of(schema["items"]!, $"{name}Item").InList(),
            ("object", _) when schema["additionalProperties"] is JsonObject value => Of(value, $"{name}Value").InMap(),
            ("object", _) => Shape.Object,
            (null, _) => Shape.Any,
            var (type, _) => throw new InvalidDataException($"{name} has the unknown type {type}"),
        };
    }

    private static JsonNode[] Choices(JsonNode schema) => [.. schema.Nodes("oneOf").Where(one => !IsNull(one))];

    private static bool IsNull(JsonNode schema) => schema.Strings("type").Contains("null");

    private static bool Repeats(JsonNode schema, JsonNode named) => schema["enum"] is { } values
        ? JsonNode.DeepEquals(values, named["enum"])
        : (schema["properties"] ?? schema["allOf"]) is not null && JsonNode.DeepEquals(schema, named);

    private Shape Declare(Shape shape, JsonNode schema, Func<string, JsonNode, string> source)
    {
        // The name is taken first, since a type may hold itself.
        if (declared.TryAdd(shape.Name, (schema, "")))
        {
            var doc = Doc(schema.String("description") ?? $"The API's `{shape.Name}`.");
            declared[shape.Name] = (schema, $"{doc}\n{source(shape.Name, schema)}\n\n");
        }
        return declared[shape.Name].Schema == schema
            ? shape
            : throw new InvalidDataException($"two types would be called {shape.Name}");
    }

    private static string Enumeration(string name, JsonNode schema)
    {
        var values = schema.Strings("enum").Select(value => $"""
                {Doc($"`{value}`")}
                public static {name} {Pascal(value)} => new({Literal(value)});

            """);
        return $$"""
            /// <param name="Value">As the API writes it. A later server may know more values.</param>
            public readonly record struct {{name}}(string Value)
            {
            {{string.Concat(values)}}
                /// <summary>Any value, as the API writes it.</summary>
                public static implicit operator {{name}}(string value) => new(value);

                /// <inheritdoc/>
                public override string ToString() => Value;
            }
            """;
    }

    private string Model(string name, JsonNode schema)
    {
        var (parent, own) = schema.Nodes("allOf").ToArray() switch
        {
            [] => (null, schema),
            [var first, var second] when second["properties"] is not null => (Of(first, $"{name}Base").Name, second),
            _ => throw new InvalidDataException($"{name} is not one schema with more properties"),
        };
        // Of several objects to choose from, the caller sets the properties of one.
        var fields = Choices(own).DefaultIfEmpty(own).SelectMany(one => one["properties"]!.AsObject()).ToDictionary();
        var required = own.Strings("required").ToHashSet();
        var properties = fields.Select(field => Property(name, field.Key, field.Value!, required.Contains(field.Key)));
        var page = "";
        if (fields.ContainsKey("next_cursor") && fields.TryGetValue("items", out var items))
        {
            pages[name] = Of(items!, $"{name}Items").Item!;
            page = $", IPage<{pages[name].Name}>";
        }
        return $$"""
            [System.Text.Json.Serialization.JsonConverter(typeof(ModelConverter<{{name}}>))]
            public class {{name}} : {{parent ?? "Model"}}, IModel<{{name}}>{{page}}
            {
                /// <summary>Starts with no field set.</summary>
                public {{name}}() { }

                [System.Diagnostics.CodeAnalysis.SetsRequiredMembers]
                internal {{name}}(JsonObject json) : base(json) { }

                /// <summary>Reads and writes the fields of <paramref name="json"/>, which is not copied.</summary>
                public static {{(parent is null ? "" : "new ")}}{{name}} FromJson(JsonObject json) => new(json);
            {{string.Concat(properties)}}}
            """;
    }

    private string Property(string owner, string field, JsonNode schema, bool required)
    {
        var shape = Of(schema, owner + Pascal(field));
        var takesNull = shape == Shape.Any || IsNull(schema) || schema.Nodes("oneOf").Any(IsNull);
        var key = Literal(field);
        // C# lets no member have the name of its type.
        var name = Pascal(field) == owner ? "Value" : Pascal(field);
        var description = schema.String("description") ?? Choices(schema).FirstOrDefault()?.String("description");
        var (type, read) = required && !takesNull
            ? (shape.Name, shape.Read($"Required({key})"))
            : ($"{shape.Name}?", $"Json[{key}] is {{ }} node ? {shape.Read("node")} : default({shape.Name}?)");
        var write = $"value is {{ }} given ? {shape.Write("given")} : null";
        return $$"""

                {{Doc(description ?? $"The field `{field}`.")}}
                public {{(required ? "required " : "")}}{{type}} {{name}}
                {
                    get => {{read}};
                    set => Set({{key}}, {{write}}, takesNull: {{(takesNull ? "true" : "false")}});
                }

            """;
    }
}
