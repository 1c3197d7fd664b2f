using System.Text.Json;

namespace Cairn.Memory;

/// <summary>A response that has been read to its end.</summary>
internal sealed record Answer(string Server, int Status, TimeSpan? RetryAfter, string Text)
{
    /// <summary>Itself, if the call succeeded. Otherwise it throws.</summary>
    public Answer Checked()
    {
        if (Status is >= 200 and < 300) return this;
        var json = Json();
        var isProblem = json["status"] is JsonValue status && status.TryGetValue(out int _)
            && json["code"]?.GetValueKind() == JsonValueKind.String
            && json["detail"]?.GetValueKind() == JsonValueKind.String;
        throw isProblem ? ApiException.For(new Problem(json), RetryAfter) : Foreign();
    }

    /// <summary>For a route that answers with nothing.</summary>
    public void CheckEmpty()
    {
        if (Checked().Status != 204) _ = Json();
    }

    public JsonObject Json()
    {
        try
        {
            return JsonNode.Parse(Text) as JsonObject ?? throw Foreign();
        }
        catch (JsonException)
        {
            throw Foreign();
        }
    }

    // The body is left out: a proxy's error page may quote the request's headers.
    private TransportException Foreign() => new($"the reply from {Server} is not Cairn's (status {Status})");
}
