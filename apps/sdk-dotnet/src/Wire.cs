using System.Collections.Immutable;
using System.Globalization;
using System.Text;
using System.Text.Encodings.Web;
using System.Text.Json;

namespace Cairn.Memory;

/// <summary>Turns values into a request's parts.</summary>
internal static class Wire
{
    private static readonly UTF8Encoding Strict = new(false, throwOnInvalidBytes: true);

    public static string HeaderWord(string value, string what) =>
        value.Length > 0 && !value.AsSpan().ContainsAnyExceptInRange('!', '~')
            ? value
            : throw new ArgumentException($"{what} must be printable ASCII, without spaces");

    /// <summary>Half a surrogate pair would be sent as U+FFFD, which makes one name of two.</summary>
    public static string Name(string value, string parameter)
    {
        ArgumentException.ThrowIfNullOrEmpty(value, parameter);
        try
        {
            Strict.GetByteCount(value);
            return value;
        }
        catch (EncoderFallbackException error)
        {
            throw new ArgumentException("a name must be valid Unicode", parameter, error);
        }
    }

    /// <summary>A value as one part of a path, whatever it holds.</summary>
    public static string Segment(object? value, string parameter)
    {
        var text = Convert.ToString(value, CultureInfo.InvariantCulture) ?? "";
        // However those three are written, they lead to another route.
        return text is "" or "." or ".."
            ? throw new ArgumentException($"\"{text}\" cannot be an id or a name in a path", parameter)
            : Uri.EscapeDataString(Name(text, parameter));
    }

    public static ImmutableDictionary<string, string> Parameters(Model? query) => (query?.Json ?? [])
        .Where(field => field.Value is not null)
        .ToImmutableDictionary(field => field.Key, field => Parameter(field.Value!.ToJsonString()));

    public static string QueryString(ImmutableDictionary<string, string> query) => query.IsEmpty
        ? ""
        : "?" + string.Join('&', query.Select(one => $"{Uri.EscapeDataString(one.Key)}={Uri.EscapeDataString(one.Value)}"));

    private static string Parameter(string json) => json.StartsWith('"') ? JsonElement.Parse(json).GetString()! : json;
}

/// <summary>A copy of what a request carries, so that every attempt sends the same bytes.</summary>
internal sealed record Body(byte[] Content, string Type)
{
    // The default escapes all but ASCII, for the sake of HTML, and so makes text up to six times as large.
    private static readonly JsonWriterOptions Compact = new() { Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping };

    public static Body Of(ReadOnlyMemory<byte> body) => new(body.ToArray(), "application/octet-stream");

    public static Body Of(Model body)
    {
        ArgumentNullException.ThrowIfNull(body);
        using var bytes = new MemoryStream();
        using (var writer = new Utf8JsonWriter(bytes, Compact)) body.Json.WriteTo(writer);
        return new(bytes.ToArray(), "application/json");
    }
}
