use super::*;

#[test]
fn each_device_has_its_own_memory_of_the_set_size() {
    let settings = Settings { memory: Some(8 << 20), cpu_devices: 2, threads: Some(5), ..Settings::default() };
    let [first, second] = &warploom_cpu::devices(&settings).unwrap()[..] else { panic!("two devices") };
    assert_eq!([first, second].map(|device| device.info().compute_units), [3, 2]);
    let buffer = first.allocate(MemoryKind::Device, 6 << 20).unwrap();
    assert_eq!(first.memory_usage(), Ok(MemoryUsage { free: 2 << 20, total: 8 << 20 }));
    assert_eq!(first.allocate(MemoryKind::Managed, 3 << 20), Err(Error::OutOfMemory));
    assert!(first.allocate(MemoryKind::Pinned, 3 << 20).is_ok());
    assert_eq!(
        first.allocation_at(buffer + 99),
        Some(Allocation { address: buffer, size: 6 << 20, kind: MemoryKind::Device })
    );
    assert_eq!(second.allocation_at(buffer), None);
    assert_eq!(first.free(buffer + 8), Err(Error::NotAllocated(buffer + 8)));
    assert_eq!([first.free(buffer), first.free(buffer)], [Ok(()), Err(Error::NotAllocated(buffer))]);
    assert!(first.allocate(MemoryKind::Device, 8 << 20).is_ok());
}

#[test]
fn host_memory_is_registered_once() {
    let (device, host) = (Bench::with_threads(1).device, [0_u8; 100]);
    let start = address(&host);
    assert_eq!(device.register_host(start, 60), Ok(start));
    assert_eq!(device.register_host(start + 59, 10), Err(Error::AlreadyRegistered(start + 59)));
    assert_eq!(device.free(start), Err(Error::NotAllocated(start)));
    assert_eq!(
        [device.unregister_host(start), device.unregister_host(start)],
        [Ok(()), Err(Error::NotRegistered(start))]
    );
}
