using System.Text.RegularExpressions;
using static Generator.Text;

namespace Generator;

/// <summary>Writes one function of <c>Routes</c>. It takes the values in the path, then the body, then the query.</summary>
internal sealed partial class Route(string method, string path, JsonNode operation, Types types)
{
    private readonly string name = Pascal(operation.String("operationId")!);
    private readonly JsonNode[] parameters = [.. operation.Nodes("parameters")];
    private readonly List<string> inputs = [];
    private readonly List<string> fields = [];

    public string Source()
    {
        var target = Placeholder().Replace(path, match => Segment(match.Groups[1].Value));
        AddBody();
        AddQuery();
        var (type, reader) = Reply();
        var repeat = operation.String("x-repeat") ?? throw new InvalidDataException($"{name} has no x-repeat");
        var remarks = $"{operation.String("description")} `{method.ToUpperInvariant()} {path}`";
        return $$"""
                {{Doc(operation.String("summary")!)}}
                {{Doc(remarks.Trim(), "remarks")}}
                public static {{type}} {{name}}({{string.Join(", ", inputs)}}) =>
                    new(HttpMethod.{{Pascal(method)}}, $"{{target}}", Repeat.{{Pascal(repeat)}}{{reader}})
                    { {{string.Join(", ", fields)}} };


            """;
    }

    private string Segment(string label)
    {
        var parameter = parameters.Single(one => one.String("in") == "path" && one.String("name") == label);
        inputs.Add($"{types.Of(parameter["schema"]!, name + Pascal(label)).Name} @{label}");
        return $"{{Wire.Segment(@{label}, {Literal(label)})}}";
    }

    private void AddBody()
    {
        if (operation["requestBody"] is not { } body) return;
        inputs.Add($"{(JsonIn(body) is { } schema ? types.Of(schema, $"{name}Body").Name : "ReadOnlyMemory<byte>")} body");
        fields.Add("Body = Body.Of(body)");
    }

    private void AddQuery()
    {
        JsonObject properties = [];
        JsonArray required = [];
        foreach (var parameter in parameters.Where(one => one.String("in") == "query"))
        {
            var label = parameter.String("name")!;
            // In the audit log's routes, `space` is a filter, and holds an id.
            if (label == "space" && parameter["schema"]!["$ref"] is null)
            {
                fields.Add("TakesSpace = true");
                continue;
            }
            // The client writes the JSON that this one holds.
            var schema = label == "metadata" ? new JsonObject { ["type"] = "object" } : parameter["schema"]!.DeepClone();
            schema["description"] = parameter.String("description");
            properties[label] = schema;
            if ((bool?)parameter["required"] == true) required.Add(label);
        }
        if (properties.Count == 0) return;
        var query = new JsonObject
        {
            ["description"] = $"The query of `Routes.{name}`.",
            ["properties"] = properties,
            ["required"] = required,
        };
        inputs.Add(types.Of(query, $"{name}Query").Name + (required.Count > 0 ? " query" : "? query = null"));
        fields.Add("Query = Wire.Parameters(query)");
    }

    private (string Type, string Reader) Reply()
    {
        var success = operation["responses"]!.AsObject().First(response => response.Key.StartsWith('2')).Value!;
        if (success["content"] is null) return ("ApiRequest", "");
        if (JsonIn(success) is not { } schema) return ("ApiRequest<string>", ", static answer => answer.Text");
        var reply = types.Of(schema, $"{name}Reply").Name;
        var type = types.ItemOf(reply) is { } item ? $"PagedRequest<{reply}, {item.Name}>" : $"ApiRequest<{reply}>";
        return (type, $", static answer => new {reply}(answer.Json())");
    }

    private static JsonNode? JsonIn(JsonNode message) => message["content"]?["application/json"]?["schema"];

    [GeneratedRegex(@"\{(\w+)\}")]
    private static partial Regex Placeholder();
}
