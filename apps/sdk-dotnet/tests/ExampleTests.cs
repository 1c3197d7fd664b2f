using System.Diagnostics;

namespace Tests;

internal static class ExampleTests
{
    public static async Task TheSupportDeskRemembersEachCustomerUntilTheyAreErased()
    {
        var token = (await NewApplication()).Token;
        async Task<string> Run(params string[] arguments)
        {
            var example = Path.Combine(AppContext.BaseDirectory, "Example.dll");
            using var process = Process.Start(new ProcessStartInfo("dotnet", [example, .. arguments])
            {
                Environment = { ["CAIRN_TOKEN"] = token },
                RedirectStandardOutput = true,
            })!;
            var output = await process.StandardOutput.ReadToEndAsync();
            await process.WaitForExitAsync();
            Same(process.ExitCode, 0);
            return output;
        }

        await Run("remember", "c-17", "Invoices go to the Lisbon office.");
        Check((await Run("ask", "c-17", "Where do invoices go?")).Contains("Lisbon"));
        Check(!(await Run("ask", "c-18", "Where do invoices go?")).Contains("Lisbon"));
        Check((await Run("erase", "c-17")).Contains("receipt"));
        Check(!(await Run("ask", "c-17", "Where do invoices go?")).Contains("Lisbon"));
    }
}
