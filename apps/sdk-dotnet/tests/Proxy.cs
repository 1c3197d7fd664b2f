using System.Collections.Concurrent;
using System.Globalization;
using System.Net;
using System.Net.Sockets;
using System.Text;

namespace Tests;

internal sealed record Reply(int Status, string Body = "", string? Header = null)
{
    public static Reply Problem(int status, string? retryAfter = null) => new(
        status,
        $$"""{"type":"about:blank","title":"No","status":{{status}},"code":"staged","detail":"Not now."}""",
        retryAfter is null ? null : $"Retry-After: {retryAfter}");
}

internal sealed record Arrival(int Number, string Method, string Target, Dictionary<string, string> Headers, byte[] Body)
{
    private static readonly HttpClient Http = new(new SocketsHttpHandler { UseProxy = false });

    public string? Key => Headers.GetValueOrDefault("Idempotency-Key");

    public bool StartsRun => Target == "/v1/runs";

    public async Task<Reply?> Forward()
    {
        // Whatever host was asked for, it goes to the server under test.
        var path = Target.StartsWith('/') ? Target : new Uri(Target).PathAndQuery;
        using var request = new HttpRequestMessage(new(Method), Url + path) { Content = new ByteArrayContent(Body) };
        if (Headers.TryGetValue("Content-Type", out var type)) request.Content.Headers.ContentType = new(type);
        request.Headers.Add("Authorization", Headers["Authorization"]);
        if (Key is not null) request.Headers.Add("Idempotency-Key", Key);
        using var response = await Http.SendAsync(request);
        return new((int)response.StatusCode, await response.Content.ReadAsStringAsync());
    }

    /// <summary>The server does the work, and the client is given <paramref name="reply"/>, or nothing.</summary>
    public async Task<Reply?> Lose(Reply? reply = null)
    {
        await Forward();
        return reply;
    }
}

/// <summary>Stands before the server on loopback. Where its script gives null, it hangs up.</summary>
internal sealed class Proxy : IDisposable
{
    private readonly TcpListener listener = new(IPAddress.Loopback, 0);
    private readonly Func<Arrival, Task<Reply?>> script;
    private int count;

    public Proxy(Func<Arrival, Task<Reply?>>? script = null)
    {
        this.script = script ?? (arrival => arrival.Forward());
        listener.Start();
        _ = Task.Run(async () =>
        {
            while (true) _ = Serve(await listener.AcceptTcpClientAsync());
        });
    }

    public ConcurrentQueue<Arrival> Arrivals { get; } = [];

    public Clock Clock { get; } = new();

    public string Address => $"http://{listener.LocalEndpoint}";

    public int RunsStarted => Arrivals.Count(arrival => arrival.StartsRun);

    public static Proxy Answering(Reply reply) => new(_ => Task.FromResult<Reply?>(reply));

    public CairnClient Client(string? token = null) => new(new() { Url = Address, Token = token, TimeProvider = Clock });

    public void Dispose() => listener.Dispose();

    private async Task Serve(TcpClient connection)
    {
        using var _ = connection;
        var stream = connection.GetStream();
        // In Latin-1, a character is a byte.
        using var reader = new StreamReader(stream, Encoding.Latin1);
        var start = (await reader.ReadLineAsync())!.Split(' ');
        Dictionary<string, string> headers = new(StringComparer.OrdinalIgnoreCase);
        while ((await reader.ReadLineAsync())?.Split(": ", 2) is [var name, var value]) headers[name] = value;
        var body = new char[int.Parse(headers.GetValueOrDefault("Content-Length", "0"), CultureInfo.InvariantCulture)];
        if (body.Length > 0) await reader.ReadBlockAsync(body);
        var arrival = new Arrival(Interlocked.Increment(ref count), start[0], start[1], headers, Encoding.Latin1.GetBytes(body));
        Arrivals.Enqueue(arrival);

        // Half a status line: after no bytes at all, HttpClient may send a request again by itself.
        var text = "HTTP/1.1 2";
        if (await script(arrival) is { } reply)
        {
            string?[] head =
            [
                $"HTTP/1.1 {reply.Status} Staged",
                $"Content-Length: {Encoding.UTF8.GetByteCount(reply.Body)}",
                "Connection: close",
                reply.Header,
            ];
            text = $"{string.Join("\r\n", head.OfType<string>())}\r\n\r\n{reply.Body}";
        }
        await stream.WriteAsync(Encoding.UTF8.GetBytes(text));
    }
}
