import type { ReactNode } from "react";
import { Link } from "react-router";
import { useAction } from "../../api";
import { Button, counted } from "../../ui";
import { addSamples, eraseSamples, SAMPLE_WORKSPACE, SAMPLES } from "./samples";
import { useSampleCount } from "./useSampleCount";

export function SampleData(): ReactNode {
  const count = useSampleCount();
  const toggle = useAction(() => (count ? eraseSamples() : addSamples()));
  if (count === undefined) return null;
  return (
    <div className="row">
      <Button aria-disabled={toggle.isPending} onClick={() => toggle.isPending || toggle.mutate()}>
        {count ? "Remove the sample data" : "Add sample data"}
      </Button>
      <small role="status">
        {count ? (
          <>
            <Link to={`/memories?workspace=${SAMPLE_WORKSPACE}`}>
              {counted(count, "sample memory", "sample memories")}
            </Link>{" "}
            to explore, also as a <Link to="/graph">graph</Link>.
          </>
        ) : (
          `${SAMPLES.length} memories of a made-up project, which one click removes.`
        )}
      </small>
    </div>
  );
}
