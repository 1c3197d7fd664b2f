pub mod doctor;
pub mod knowledge;
pub mod login;
pub mod memories;
pub mod review;
pub mod transfer;
