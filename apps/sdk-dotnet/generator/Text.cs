using System.Security;
using System.Text.RegularExpressions;

namespace Generator;

/// <summary>Reads the document's words, and writes them as C#.</summary>
internal static partial class Text
{
    public static string? String(this JsonNode node, string name) => (string?)node[name];

    public static IEnumerable<JsonNode> Nodes(this JsonNode node, string name) => node[name] switch
    {
        JsonArray many => many.OfType<JsonNode>(),
        { } one => [one],
        null => [],
    };

    public static IEnumerable<string> Strings(this JsonNode node, string name) =>
        node.Nodes(name).Select(one => one.GetValue<string>());

    public static string Pascal(string name) =>
        string.Concat(Word().Matches(name).Select(word => char.ToUpperInvariant(word.Value[0]) + word.Value[1..]));

    public static string Literal(string text) => JsonValue.Create(text).ToJsonString();

    public static string Doc(string text, string tag = "summary")
    {
        var line = SecurityElement.Escape(text.ReplaceLineEndings(" "));
        return $"/// <{tag}>{Code().Replace(line, "<c>$1</c>")}</{tag}>";
    }

    [GeneratedRegex("[A-Za-z0-9]+")]
    private static partial Regex Word();

    [GeneratedRegex("`([^`]+)`")]
    private static partial Regex Code();
}
