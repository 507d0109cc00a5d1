//! Vector arithmetic for the tuned kernels.
