use super::*;

/// Empty, odd, dense, shared between threads, and larger than any cache.
const EXTENTS: [[u64; 3]; 7] =
    [[0, 1, 1], [128, 0, 3], [128, 1, 1], [384, 7, 3], [4224, 100, 2], [1_000_064, 1, 1], [17 << 20, 2, 1]];

/// A buffer of random bytes, with a box somewhere inside.
fn buffer_with_box(random: &mut fastrand::Rng, [width, height, depth]: [u64; 3]) -> (Vec<u8>, Pitched) {
    let mut padding = || if random.bool() { 0 } else { random.u64(..100) };
    let row_pitch = width + padding();
    let (slice_pitch, offset) = (row_pitch * height + padding(), padding());
    let mut buffer = vec![0; (offset + slice_pitch * depth + 100) as usize];
    random.fill(&mut buffer);
    let place = Pitched { address: address(&buffer[offset as usize..]), row_pitch, slice_pitch };
    (buffer, place)
}

/// The indices of each of the box's rows in its buffer.
fn rows(buffer: &[u8], place: Pitched, [width, height, depth]: [u64; 3]) -> Vec<std::ops::Range<usize>> {
    let starts = (0..depth).flat_map(|z| (0..height).map(move |y| (place.row(y, z) - address(buffer)) as usize));
    starts.map(|start| start..start + width as usize).collect()
}

#[test]
fn a_copy_changes_exactly_its_box() {
    let (bench, random) = (Bench::with_threads(3), &mut fastrand::Rng::with_seed(1));
    for extent in [EXTENTS, EXTENTS].concat() {
        let [(source, from), (target, to)] = [(); 2].map(|()| buffer_with_box(random, extent));
        let mut expected = target.clone();
        for (to, from) in rows(&target, to, extent).into_iter().zip(rows(&source, from, extent)) {
            expected[to].copy_from_slice(&source[from]);
        }
        bench.run(Command::Copy(Copy3d { to, from, extent })).unwrap();
        assert!(target == expected, "{extent:?}");
    }
}

#[test]
fn a_fill_changes_exactly_its_box() {
    let (bench, random) = (Bench::with_threads(3), &mut fastrand::Rng::with_seed(2));
    for (extent, pattern_bytes) in EXTENTS.into_iter().flat_map(|extent| [(extent, 1), (extent, 16), (extent, 128)]) {
        let (target, to) = buffer_with_box(random, extent);
        let pattern: Vec<u8> = (0..pattern_bytes).map(|_| random.u8(..)).collect();
        let mut expected = target.clone();
        for row in rows(&target, to, extent) {
            expected[row].copy_from_slice(&pattern.repeat(extent[0] as usize / pattern_bytes));
        }
        bench.run(Command::Fill(Fill3d { to, extent, pattern })).unwrap();
        assert!(target == expected, "{extent:?} {pattern_bytes}");
    }
}

#[test]
fn an_overlapping_copy_moves_the_bytes() {
    let bytes: Vec<u8> = (0..1 << 20).map(|index| (index % 251) as u8).collect();
    let mut expected = bytes.clone();
    expected.copy_within(..1_000_000, 3);
    Bench::with_threads(3)
        .run(Command::Copy(Copy3d::linear(address(&bytes[3..]), address(&*bytes), 1_000_000)))
        .unwrap();
    assert!(bytes == expected);
}
