//! NVIDIA's driver as a device.
