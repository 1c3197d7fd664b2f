use cairn_core::{OrgId, Result, directory::IssuedCredential};
use cairn_keys::random_bytes;
use cairn_store::{CredentialRow, Tx};
use sha2::{Digest, Sha256};
use uuid::Uuid;

pub(crate) const SECRET_BYTES: usize = 32;

/// `cairn_<organization id>_<256 random bits>`. The prefix lets secret scanners find one, and the
/// id says in which organization to look it up.
pub(crate) struct Token {
    pub org: OrgId,
    secret: [u8; SECRET_BYTES],
}

impl Token {
    pub fn generate(org: OrgId) -> Result<Self> {
        Ok(Self { org, secret: random_bytes()? })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (org, secret) = split(text)?;
        Some(Self { org, secret: secret.try_into().ok()? })
    }

    /// What the database keeps. The secret is random, so a fast hash is enough.
    pub fn hash(&self) -> Vec<u8> {
        Sha256::digest(self.secret).to_vec()
    }

    pub fn reveal(&self) -> String {
        join(self.org, &self.secret)
    }
}

pub(crate) fn join(org: OrgId, secret: &[u8]) -> String {
    format!("cairn_{}_{}", org.0.simple(), hex::encode(secret))
}

pub(crate) fn split(token: &str) -> Option<(OrgId, Vec<u8>)> {
    let (org, secret) = token.strip_prefix("cairn_")?.split_once('_')?;
    Some((OrgId(Uuid::try_parse(org).ok()?), hex::decode(secret).ok()?))
}

/// Stores a credential, and returns it with the only copy of its token.
pub(crate) async fn mint(tx: &mut Tx, row: &CredentialRow) -> Result<IssuedCredential> {
    let token = Token::generate(tx.caller().org)?;
    Ok(IssuedCredential {
        credential: tx.insert_credential(row, &token.hash()).await?,
        token: token.reveal(),
        mcp_url: None,
    })
}
