//! Domains, their grants, and what is proposed to them.

mod grants;
mod proposals;
