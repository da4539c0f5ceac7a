//! The agent without Verilog: one node's on a mock host, and several on a mock of the datagrams.

mod churn;
mod completions;
mod fabric;
mod failures;
mod handshakes;
mod host;
mod machine;
mod ownership;
mod peers;
mod replies;
mod rig;
mod transfers;
mod windows;
