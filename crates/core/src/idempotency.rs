//! What makes a repeated write safe.

use std::{
    fmt,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use sha2::{Digest, Sha256};

use crate::Result;

/// Encrypts a reply so that only a request with the same credential can read it.
pub trait Cipher: Send + Sync {
    fn seal(&self, context: &str, plaintext: &[u8]) -> Result<Vec<u8>>;
    fn open(&self, context: &str, sealed: &[u8]) -> Option<Vec<u8>>;
}

/// A request's `Idempotency-Key`.
pub struct Idempotency {
    pub key: String,
    /// The same key may be used once on each route.
    pub route: String,
    pub cipher: Box<dyn Cipher>,
    request: Mutex<Sha256>,
    repeated: AtomicBool,
}

impl Idempotency {
    pub fn new(key: String, route: String, cipher: Box<dyn Cipher>) -> Self {
        Self { key, route, cipher, request: Mutex::default(), repeated: false.into() }
    }

    /// Adds to what a repeat must say too.
    pub fn cover(&self, part: &[u8]) {
        self.request.lock().unwrap_or_else(PoisonError::into_inner).update(part);
    }

    pub fn request_hash(&self) -> Vec<u8> {
        self.request.lock().unwrap_or_else(PoisonError::into_inner).clone().finalize().to_vec()
    }

    /// Whether an earlier request had done the work.
    pub fn is_repeated(&self) -> bool {
        self.repeated.load(Ordering::Relaxed)
    }

    pub fn note_repeated(&self) {
        self.repeated.store(true, Ordering::Relaxed);
    }
}

impl fmt::Debug for Idempotency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Idempotency").field("route", &self.route).finish_non_exhaustive()
    }
}
