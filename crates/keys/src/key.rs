use aes_gcm::{
    Aes256Gcm,
    aead::{Aead, KeyInit, Payload},
};
use cairn_core::{Error, Result, idempotency::Cipher};
use sha2::{Digest, Sha256};

const NONCE_BYTES: usize = 12;

#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// For a secret that is itself random, such as a token.
    pub fn derived_from(purpose: &str, secret: &[u8]) -> Self {
        Self(Sha256::new().chain_update(purpose).chain_update(secret).finalize().into())
    }

    pub(crate) fn generate() -> Result<Self> {
        random_bytes().map(Self)
    }

    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        bytes.try_into().ok().map(Self)
    }

    /// Names the key without giving it away.
    pub(crate) fn fingerprint(&self) -> String {
        hex::encode(&Sha256::digest(self.0)[..8])
    }
}

impl Cipher for Key {
    /// A random nonce, and then the ciphertext with its tag.
    fn seal(&self, context: &str, plaintext: &[u8]) -> Result<Vec<u8>> {
        let nonce: [u8; NONCE_BYTES] = random_bytes()?;
        let payload = Payload { msg: plaintext, aad: context.as_bytes() };
        let ciphertext = Aes256Gcm::new(&self.0.into())
            .encrypt(&nonce.into(), payload)
            .map_err(Error::internal)?;
        Ok([&nonce[..], &ciphertext].concat())
    }

    fn open(&self, context: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, ciphertext) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload { msg: ciphertext, aad: context.as_bytes() };
        Aes256Gcm::new(&self.0.into()).decrypt(&(*nonce).into(), payload).ok()
    }
}

pub fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}
