import type { ReactElement } from "react";
import { useGet, useMe } from "../../api";
import { Loaded, Notice, Section } from "../../ui";
import { useDomain } from "../domains/domain";
import { useDirectory, type Directory } from "./directory";
import { Explanation } from "./Explanation";
import { Grants } from "./Grants";
import { Readers } from "./Readers";

export default function Access(): ReactElement {
  const { can_manage } = useDomain();
  const { isAdmin, member } = useMe();
  return (
    <Loaded query={useDirectory()}>
      {(directory) =>
        can_manage || isAdmin ? (
          <EveryonesAccess directory={directory} />
        ) : (
          <Section title="Your access" description="The domain’s owners decide who can read and edit it.">
            <div className="narrow">
              <Explanation member={member.id} agents={directory.agents} />
            </div>
          </Section>
        )
      }
    </Loaded>
  );
}

function EveryonesAccess({ directory }: { directory: Directory }): ReactElement {
  const { slug, can_read } = useDomain();
  const grants = useGet("get", "/v1/domains/{slug}/grants", { params: { path: { slug } } });
  return (
    <Loaded query={grants}>
      {({ items }) => (
        <>
          {!can_read && <Notice>As an admin you see who has access to this domain, and nothing that is in it.</Notice>}
          <div className="access-sections">
            <Grants grants={items} directory={directory} />
            <Readers grants={items} directory={directory} />
          </div>
        </>
      )}
    </Loaded>
  );
}
