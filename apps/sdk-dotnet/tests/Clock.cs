namespace Tests;

/// <summary>Stands still until it is moved. It notes each wait that is asked of it, and cuts it short.</summary>
internal sealed class Clock : TimeProvider
{
    public TimeSpan Elapsed { get; set; }

    public List<double> Waits { get; } = [];

    /// <summary>If set, it is called in place of a wait, which then never ends.</summary>
    public Action? OnWait { get; set; }

    public override long TimestampFrequency => TimeSpan.TicksPerSecond;

    public override long GetTimestamp() => Elapsed.Ticks;

    // Far from the server's, which must not matter.
    public override DateTimeOffset GetUtcNow() => DateTimeOffset.UnixEpoch + Elapsed;

    public override ITimer CreateTimer(TimerCallback callback, object? state, TimeSpan dueTime, TimeSpan period)
    {
        lock (Waits) Waits.Add(dueTime.TotalSeconds);
        OnWait?.Invoke();
        return base.CreateTimer(callback, state, OnWait is null ? TimeSpan.Zero : Timeout.InfiniteTimeSpan, period);
    }
}
