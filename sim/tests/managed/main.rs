//! The network managers on the Verilog, beside the traffic.

mod repairs;
mod rig;
