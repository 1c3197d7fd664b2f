namespace Generator;

/// <summary>A C# type, with the expressions that take it out of a JSON node and put it into one.</summary>
internal sealed record Shape(string Name, Func<string, string> Read, Func<string, string> Write)
{
    public static readonly Shape Any = new("JsonNode", node => node, Copy);

    public static readonly Shape Object = new("JsonObject", node => $"{node}.AsObject()", Copy);

    public static readonly Shape Date = new("DateOnly", node => $"Nodes.ToDate({node})", day => $"Nodes.From({day})");

    /// <summary>What a list holds.</summary>
    public Shape? Item { get; init; }

    public static Shape Scalar(string name) =>
        new(name, node => $"{node}.GetValue<{name}>()", value => $"JsonValue.Create({value})");

    public static Shape Enumeration(string name) =>
        new(name, node => $"new {name}({node}.GetValue<string>())", value => $"JsonValue.Create({value}.Value)");

    public static Shape Model(string name) =>
        new(name, node => $"new {name}({node}.AsObject())", value => Copy($"{value}.Json"));

    public Shape InList() => In($"IReadOnlyList<{Name}>", "ToList") with { Item = this };

    public Shape InMap() => In($"IReadOnlyDictionary<string, {Name}>", "ToMap");

    private Shape In(string collection, string reader) => new(
        collection,
        node => $"Nodes.{reader}({node}, static one => {Read("one")})",
        value => $"Nodes.From({value}, static one => {Write("one")})");

    // A node can have only one parent.
    private static string Copy(string node) => $"{node}.DeepClone()";
}
