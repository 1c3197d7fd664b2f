//! A client for Cairn's REST API, and the types on its wire.
//!
//! ```no_run
//! # async fn example() -> Result<(), cairn_client::Error> {
//! use cairn_client::{Client, model::{memory::NewMemory, recall::RecallRequest}};
//!
//! let cairn = Client::new("http://127.0.0.1:7411", "cairn_…")?;
//! cairn.store(&NewMemory::from_text("Deploys freeze on Fridays.")).await?;
//! println!("{}", cairn.recall(&RecallRequest::new("When can I deploy?")).await?.context);
//! # Ok(()) }
//! ```

mod access;
mod capture;
mod connections;
mod graph;
mod hosting;
mod knowledge;
mod memories;
mod migrations;
mod repeat;
mod review;
mod runs;
mod transport;
pub mod wire;

pub use cairn_core as model;
pub use reqwest::Method;
pub use transport::{Client, Error};
