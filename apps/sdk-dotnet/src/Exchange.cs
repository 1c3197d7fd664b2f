using System.Text;

namespace Cairn.Memory;

/// <summary>Sends one request until it is answered, or must not be sent again.</summary>
internal sealed class Exchange
{
    private readonly Settings settings;
    private readonly ApiRequest request;
    private readonly Uri url;
    private readonly string? key;

    public Exchange(Settings settings, ApiRequest request, string? space = null, string? idempotencyKey = null)
    {
        ArgumentNullException.ThrowIfNull(request);
        (this.settings, this.request) = (settings, request);
        var query = request.Query;
        // A domain takes the place of the client's space.
        if (space is not null && request.TakesSpace && !query.ContainsKey("domain")) query = query.SetItem("space", space);
        url = new(settings.Url + request.Path + Wire.QueryString(query));
        if (request.Repeat == Repeat.WithKey)
            key = Wire.HeaderWord(idempotencyKey ?? Guid.NewGuid().ToString(), "an idempotency key");
        else if (idempotencyKey is not null)
            throw new ArgumentException($"{request.Method} {request.Path} takes no idempotency key", nameof(idempotencyKey));
    }

    public async Task<Answer> SendAsync(string token, CancellationToken cancellationToken)
    {
        for (var attempt = 1; ; attempt++)
        {
            var isLast = attempt >= settings.Attempts;
            TimeSpan? wait;
            try
            {
                var answer = await SendOnceAsync(token, cancellationToken).ConfigureAwait(false);
                wait = Retry.After(answer, attempt, request.Repeat);
                if (wait is null || isLast) return answer;
            }
            catch (TransportException error)
            {
                wait = Retry.After(error.InnerException, attempt, request.Repeat);
                if (wait is null || isLast) throw;
            }
            await Task.Delay(wait.Value, settings.Clock, cancellationToken).ConfigureAwait(false);
        }
    }

    private async Task<Answer> SendOnceAsync(string token, CancellationToken cancellationToken)
    {
        using var message = new HttpRequestMessage(request.Method, url);
        message.Headers.Authorization = new("Bearer", token);
        if (key is not null) message.Headers.Add("Idempotency-Key", key);
        if (request.Body is { } body)
            message.Content = new ByteArrayContent(body.Content) { Headers = { ContentType = new(body.Type) } };
        using var deadline = CancellationTokenSource.CreateLinkedTokenSource(cancellationToken);
        deadline.CancelAfter(settings.Timeout);
        try
        {
            using var response = await settings.Http.SendAsync(message, deadline.Token).ConfigureAwait(false);
            var content = await response.Content.ReadAsByteArrayAsync(deadline.Token).ConfigureAwait(false);
            return new(settings.Url, (int)response.StatusCode, RetryAfter(response), Encoding.UTF8.GetString(content));
        }
        catch (Exception error) when (error is HttpRequestException or IOException or OperationCanceledException)
        {
            cancellationToken.ThrowIfCancellationRequested();
            var reason = error is OperationCanceledException ? "no answer in time" : error.GetBaseException().Message;
            throw new TransportException($"cannot talk to Cairn at {settings.Url}: {reason}", error);
        }
    }

    /// <summary>Cairn sends a number, and a proxy may send a date.</summary>
    private TimeSpan? RetryAfter(HttpResponseMessage response) => response.Headers.RetryAfter switch
    {
        { Date: { } date } => TimeSpan.FromTicks(Math.Max(0, (date - settings.Clock.GetUtcNow()).Ticks)),
        var header => header?.Delta,
    };
}
