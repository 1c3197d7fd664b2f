//! Taking away again what a restore has brought back. All of it needs [`Tx::allow_erasure`].

use cairn_core::{Result, directory::MemberStatus, domain::DomainRole, journal::Withdrawal};

use crate::{kernel::Tx, sql::in_org::execute};

impl Tx {
    /// What the database does not hold is passed over, and so is content, which goes with its space locked.
    pub async fn withdraw_again(&mut self, withdrawal: &Withdrawal) -> Result<()> {
        match withdrawal {
            Withdrawal::Content { .. } => {}
            &Withdrawal::Standing { member, role, status, by_provider } => {
                let Some(now) = self.member(member).await? else { return Ok(()) };
                let status = if status >= MemberStatus::Suspended {
                    status.max(now.status)
                } else {
                    now.status
                };
                execute!(self,
                    "UPDATE members SET role = $3, status = $4,
                         deprovisioned = $4 = 'suspended' AND CASE WHEN status = 'suspended' THEN deprovisioned ELSE $5 END,
                         removed_at = CASE WHEN $4 = 'removed' THEN coalesce(removed_at, (SELECT now())) END
                     WHERE org_id = $1 AND id = $2",
                    member.0, role.min(now.role).as_str(), status.as_str(), by_provider).await?;
            }
            &Withdrawal::Group { group } => self.delete_group(group).await?,
            &Withdrawal::Membership { group, member } => {
                self.set_group_member(group, member, false).await?;
            }
            &Withdrawal::Grant { domain, grantee, left: None } => {
                self.delete_grant(domain, grantee).await?;
            }
            &Withdrawal::Grant { domain, grantee, left: Some(left) } => {
                let greater = Vec::from_iter(
                    DomainRole::ALL.iter().filter(|role| **role > left).map(|role| role.as_str()),
                );
                execute!(self, "UPDATE grants SET role = $4 WHERE org_id = $1 AND domain_id = $2 AND grantee_id = $3 AND role = ANY($5)",
                    domain.0, grantee, left.as_str(), greater as _).await?;
            }
            Withdrawal::Visibility { domain } => {
                execute!(
                    self,
                    "UPDATE domains SET visibility = 'restricted' WHERE org_id = $1 AND id = $2",
                    domain.0
                )
                .await?;
            }
            Withdrawal::AgentAccess(left) => {
                if let Some(agent) = self.agent(left.agent).await? {
                    self.update_agent(&left.clone().narrow(agent)).await?;
                }
            }
            Withdrawal::Credentials { credentials } => {
                execute!(self,
                    "WITH ended AS (DELETE FROM scim_tokens WHERE org_id = $1 AND id = ANY($2))
                     UPDATE credentials SET revoked_at = now() WHERE org_id = $1 AND id = ANY($2) AND revoked_at IS NULL",
                    credentials as _).await?;
            }
            &Withdrawal::Password { member } => drop(self.delete_password(member).await?),
            Withdrawal::Passwords => {
                execute!(self, r#"UPDATE identity_providers SET settings = settings || '{"allow_passwords": false}' WHERE org_id = $1"#).await?;
            }
            Withdrawal::Issuer { issuer } => {
                execute!(self, "DELETE FROM identities WHERE org_id = $1 AND issuer = $2", issuer)
                    .await?;
            }
            Withdrawal::Connection { space, connection } => {
                execute!(self, "UPDATE connections SET sealed = NULL, state = 'stopped' WHERE org_id = $1 AND space_id = $2 AND id = $3 AND state = 'active'",
                    space.0, connection.0).await?;
            }
            Withdrawal::LegalHold { hold } => self.set_legal_hold(hold).await?,
        }
        // It has its entry already, and needs none from the statements that it shares with requests.
        self.journal.clear();
        Ok(())
    }
}
