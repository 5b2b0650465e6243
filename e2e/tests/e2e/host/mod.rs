//! Holds what hook-core believes about the host against the host itself.

mod model;
mod outputs;
mod runner;
pub mod scene;
mod ways_around;
