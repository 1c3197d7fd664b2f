use cairn_core::{Error, OrgId, Result};
use sha2::{Digest, Sha256};
use uuid::Uuid;

/// `cairn_<organization id>_<256 random bits>`. The prefix lets secret scanners find one, and the
/// id says in which organization to look it up.
pub(crate) struct Token {
    pub org: OrgId,
    secret: [u8; 32],
}

impl Token {
    pub fn generate(org: OrgId) -> Result<Self> {
        Ok(Self { org, secret: random_bytes()? })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (org, secret) = text.strip_prefix("cairn_")?.split_once('_')?;
        let secret = hex::decode(secret).ok()?.try_into().ok()?;
        Some(Self { org: OrgId(Uuid::try_parse(org).ok()?), secret })
    }

    /// What the database keeps. The secret is random, so a fast hash is enough.
    pub fn hash(&self) -> Vec<u8> {
        Sha256::digest(self.secret).to_vec()
    }

    pub fn reveal(&self) -> String {
        format!("cairn_{}_{}", self.org.0.simple(), hex::encode(self.secret))
    }
}

pub(crate) fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}
