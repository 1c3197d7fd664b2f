using System.Collections;
using System.Globalization;

namespace Cairn.Memory;

/// <summary>What the generated properties need beyond <see cref="JsonNode"/>'s own conversions.</summary>
internal static class Nodes
{
    public static DateOnly ToDate(JsonNode node) =>
        DateOnly.ParseExact(node.GetValue<string>(), "O", CultureInfo.InvariantCulture);

    public static IReadOnlyList<T> ToList<T>(JsonNode node, Func<JsonNode, T> read) => new View<T>(node.AsArray(), read);

    public static IReadOnlyDictionary<string, T> ToMap<T>(JsonNode node, Func<JsonNode, T> read) =>
        node.AsObject().ToDictionary(field => field.Key, field => read(field.Value!));

    public static JsonNode From(DateOnly day) => day.ToString("O", CultureInfo.InvariantCulture);

    // A null among the items is passed on, so that the server says where it is.
    public static JsonNode From<T>(IReadOnlyList<T> items, Func<T, JsonNode?> write) =>
        new JsonArray([.. items.Select(item => item is null ? null : write(item))]);

    public static JsonNode From<T>(IReadOnlyDictionary<string, T> map, Func<T, JsonNode?> write) =>
        new JsonObject(map.Select(field => KeyValuePair.Create(field.Key, write(field.Value))));

    /// <summary>Copies nothing, so that <c>page.Items[i]</c> in a loop stays cheap.</summary>
    private sealed class View<T>(JsonArray array, Func<JsonNode, T> read) : IReadOnlyList<T>
    {
        public int Count => array.Count;

        public T this[int index] => read(array[index]!);

        public IEnumerator<T> GetEnumerator() => array.Select(node => read(node!)).GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
