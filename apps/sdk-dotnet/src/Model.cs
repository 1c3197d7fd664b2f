using System.Text.Json;
using System.Text.Json.Serialization;

namespace Cairn.Memory;

/// <summary>
/// A typed view of a JSON object. A property that was never set is not sent, and one that was set to null is sent as
/// null wherever the API takes that.
/// </summary>
public abstract class Model
{
    private protected Model() => Json = [];

    private protected Model(JsonObject json) => Json = json ?? throw new ArgumentNullException(nameof(json));

    /// <summary>Every field as the API names it, with those that this version of the client does not know.</summary>
    public JsonObject Json { get; }

    private protected JsonNode Required(string field) =>
        Json[field] ?? throw new InvalidOperationException($"this {GetType().Name} has no `{field}`");

    private protected void Set(string field, JsonNode? value, bool takesNull)
    {
        if (value is null && !takesNull) Json.Remove(field);
        else Json[field] = value;
    }
}

/// <summary>A <see cref="Model"/> that can be made from JSON.</summary>
public interface IModel<TSelf> where TSelf : Model
{
    /// <summary>Reads and writes the fields of <paramref name="json"/>, which is not copied.</summary>
    static abstract TSelf FromJson(JsonObject json);
}

/// <summary>Has <see cref="JsonSerializer"/> read and write a model as the API does.</summary>
public sealed class ModelConverter<T> : JsonConverter<T> where T : Model, IModel<T>
{
    /// <inheritdoc/>
    public override T Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
        T.FromJson(JsonNode.Parse(ref reader) as JsonObject ?? throw new JsonException());

    /// <inheritdoc/>
    public override void Write(Utf8JsonWriter writer, T value, JsonSerializerOptions options) =>
        value.Json.WriteTo(writer);
}
