//! Devices, memory, streams and events, under both APIs.
