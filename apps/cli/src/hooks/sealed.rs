//! AES-256-GCM for what waits on the disk.

use aes_gcm::{
    Aes256Gcm,
    aead::{Aead, KeyInit},
};
use anyhow::{Result, anyhow};
use sha2::{Digest, Sha256};

const NONCE_BYTES: usize = 12;

pub struct Key(Aes256Gcm);

impl Key {
    /// From secrets that are random already, and what the key is for.
    pub fn derive(parts: &[&str]) -> Self {
        Self(Aes256Gcm::new(&digest(parts).into()))
    }

    /// A random nonce, and then the ciphertext with its tag.
    pub fn seal(&self, plaintext: &[u8]) -> Result<Vec<u8>> {
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce)?;
        let ciphertext =
            self.0.encrypt(&nonce.into(), plaintext).map_err(|_| anyhow!("cannot encrypt"))?;
        Ok([&nonce[..], &ciphertext].concat())
    }

    pub fn open(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, ciphertext) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        self.0.decrypt(&(*nonce).into(), ciphertext).ok()
    }
}

pub fn digest(parts: &[&str]) -> [u8; 32] {
    Sha256::digest(parts.join("\0")).into()
}
