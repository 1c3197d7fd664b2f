namespace Cairn.Memory;

/// <summary>Gives the wait until a request's next attempt, or null if there must be none.</summary>
internal static class Retry
{
    private static readonly TimeSpan LongestWait = TimeSpan.FromSeconds(30);

    public static TimeSpan? After(Answer answer, int attempt, Repeat repeat)
    {
        // Any of these may come after the commit. A 429 never does.
        var inDoubt = answer.Status is 502 or 503 or 504;
        if (answer.Status != 429 && !(inDoubt && repeat != Repeat.Never)) return null;
        if (answer.RetryAfter > LongestWait) return null;
        var backoff = Backoff(attempt);
        return answer.RetryAfter > backoff ? answer.RetryAfter : backoff;
    }

    public static TimeSpan? After(Exception? failure, int attempt, Repeat repeat)
    {
        var neverSent = failure is HttpRequestException
        {
            HttpRequestError: HttpRequestError.ConnectionError or HttpRequestError.NameResolutionError,
        };
        return neverSent || repeat != Repeat.Never ? Backoff(attempt) : null;
    }

    private static TimeSpan Backoff(int attempt) => TimeSpan.FromSeconds(
        Math.Min(Math.Pow(2, attempt - 2), LongestWait.TotalSeconds) * (1 + Random.Shared.NextDouble()) / 2);
}
