use crate::harness::*;

/// Runs one warp. `code` finds the addresses of four areas of 4 KiB in `A`, `B`, `C` and `D`. Gives the last area.
fn run(code: &str, areas: [&[u8]; 3]) -> Vec<u8> {
    let mut bytes = vec![0; 4 * 4096];
    areas.iter().zip(bytes.chunks_mut(4096)).for_each(|(area, place)| place[..area.len()].copy_from_slice(area));
    let word = |bytes: &[u8], at: usize| u64::from_le_bytes(bytes[8 * at..][..8].try_into().unwrap());
    let mut rows: Vec<Row> = bytes.chunks(32).map(|row| Row([0, 1, 2, 3].map(|at| word(row, at)))).collect();
    let module = parse(&format!(
        ".entry test(.param .u64 p) {{ .reg .b64 A, B, C, D, T; .reg .b32 a<8>, b<8>, c<8>, e;
            ld.param.u64 A, [p]; add.u64 B, A, 4096; add.u64 C, B, 4096; add.u64 D, C, 4096; {code} }}"
    ));
    launch(&module, &mut rows, 1, 32).unwrap();
    rows[384..].iter().flat_map(|row| row.0).flat_map(u64::to_le_bytes).collect()
}

fn list(prefix: &str, count: usize) -> String {
    format!("{{{}}}", (0..count).map(|index| format!("{prefix}{index}")).collect::<Vec<_>>().join(","))
}

/// Small whole numbers in a type of PTX.
fn encode(ty: &str, values: impl IntoIterator<Item = i32>) -> Vec<u8> {
    let one = |value: i32| {
        let single = (value as f32).to_bits();
        let half = if value == 0 { 0 } else { single >> 16 & 0x8000 | ((single & !(1 << 31)) - (112 << 23)) >> 13 };
        match ty {
            "f16" => half.to_le_bytes()[..2].to_vec(),
            "bf16" => single.to_le_bytes()[2..].to_vec(),
            "f32" | "tf32" => single.to_le_bytes().to_vec(),
            "s8" => vec![value as u8],
            _ => value.to_le_bytes().to_vec(),
        }
    };
    values.into_iter().flat_map(one).collect()
}

type Matrix = Vec<Vec<i32>>;

fn random(rng: &mut fastrand::Rng, rows: usize, columns: usize) -> Matrix {
    (0..rows).map(|_| (0..columns).map(|_| rng.i32(-4..=4)).collect()).collect()
}

fn multiply_add(a: &Matrix, b: &Matrix, c: &Matrix) -> Matrix {
    let sum = |i: usize, j: usize| c[i][j] + b.iter().zip(&a[i]).map(|(row, x)| x * row[j]).sum::<i32>();
    (0..c.len()).map(|i| (0..c[0].len()).map(|j| sum(i, j)).collect()).collect()
}

fn stored(matrix: &Matrix, ty: &str, layout: &str) -> Vec<u8> {
    let by_columns = (0..matrix[0].len()).flat_map(|j| matrix.iter().map(move |row| row[j]));
    if layout == "row" { encode(ty, matrix.concat()) } else { encode(ty, by_columns) }
}

#[test]
fn fragments_multiply_in_every_shape_and_layout() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let kinds = [("f16", "f32"), ("f16", "f16"), ("bf16", "f32"), ("s8", "s32")];
    let cases = [[16, 16, 16], [32, 8, 16], [8, 32, 16]].into_iter().flat_map(|shape| kinds.map(|kind| (shape, kind)));
    for ([m, n, k], (ty, sum)) in cases.chain([([16, 16, 8], ("tf32", "f32"))]) {
        for [la, lb, lc, ld] in [["row", "col", "row", "col"], ["col", "row", "col", "row"]] {
            let (a, b, c) = (random(rng, m, k), random(rng, k, n), random(rng, m, n));
            let registers = |elements: usize, ty| elements * encode(ty, [0]).len() / 128;
            let factor = |name, elements| list(name, if ty == "f16" { 8 } else { registers(elements, ty) });
            let (ra, rb, rc) = (factor("a", m * k), factor("b", k * n), list("c", registers(m * n, sum)));
            let types = if ty == "f16" { format!("{sum}.{sum}") } else { format!("{sum}.{ty}.{ty}.{sum}") };
            let (shape, stride) = (format!("sync.aligned.m{m}n{n}k{k}"), if la == "row" { k } else { m });
            let code = format!(
                "wmma.load.a.{la}.{shape}.global.{ty} {ra}, [A], {stride}; wmma.load.b.{lb}.{shape}.{ty} {rb}, [B];
                 wmma.load.c.{lc}.{shape}.{sum} {rc}, [C]; wmma.mma.{la}.{lb}.{shape}.{types} {rc}, {ra}, {rb}, {rc};
                 wmma.store.d.{ld}.{shape}.{sum} [D], {rc};"
            );
            let found = run(&code, [&stored(&a, ty, la), &stored(&b, ty, lb), &stored(&c, sum, lc)]);
            assert!(found.starts_with(&stored(&multiply_add(&a, &b, &c), sum, ld)), "{code}");
        }
    }
}

/// Runs an instruction on registers. Each lane has 32 bytes of each area, and `e` is its eighth word of A.
fn run_on_registers(instruction: &str, areas: [Vec<u8>; 3]) -> Vec<u8> {
    let each = |line: &dyn Fn(usize) -> String| (0..8).map(line).collect::<String>();
    let loads = each(&|i| format!("ld.b32 a{i}, [A+4*{i}]; ld.b32 b{i}, [B+4*{i}]; ld.b32 c{i}, [C+4*{i}];"));
    let code = format!(
        "mov.u32 e, %laneid; mul.wide.u32 T, e, 32; add.u64 A, A, T; add.u64 B, B, T; add.u64 C, C, T; add.u64 D, D, T;
         {loads} mov.b32 e, a7; {instruction}; {}",
        each(&|i| format!("st.b32 [D+4*{i}], c{i};"))
    );
    run(&code, areas.each_ref().map(Vec::as_slice))[..1024].to_vec()
}

fn per_lane(ty: &str, count: usize, element: impl Fn(usize, usize) -> i32) -> Vec<u8> {
    let padded = |lane| encode(ty, (0..count).map(|i| element(lane, i))).into_iter().chain([0; 32]).take(32);
    (0..32).flat_map(padded).collect()
}

#[test]
fn a_sparse_product_is_that_of_the_full_matrix() {
    let rng = &mut fastrand::Rng::with_seed(2);
    let (kept, b, c) = (random(rng, 16, 16), random(rng, 32, 8), random(rng, 16, 8));
    let pairs = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
    let places: Vec<Vec<usize>> = (0..16).map(|_| (0..8).flat_map(|_| pairs[rng.usize(..6)]).collect()).collect();
    let mut a = vec![vec![0; 32]; 16];
    (0..256).map(|at| (at / 16, at % 16)).for_each(|(i, j)| a[i][j / 2 * 4 + places[i][j]] = kept[i][j]);

    let mut left = per_lane("f16", 8, |lane, i| kept[lane / 4 + (i & 2) * 4][lane % 4 * 2 + (i & 1) + (i & 4) * 2]);
    for lane in (0..32).filter(|lane| lane & 2 != 0) {
        let word: usize = (0..16).map(|i| places[lane / 4 + (i & 8)][lane % 2 * 8 + i % 8] << (2 * i)).sum();
        left[lane * 32 + 28..][..4].copy_from_slice(&(word as u32).to_le_bytes());
    }
    let right = per_lane("f16", 8, |lane, i| b[lane % 4 * 2 + (i & 1) + i / 2 * 8][lane / 4]);
    let sums = |c: &Matrix| per_lane("f32", 4, |lane, i| c[lane / 4 + (i & 2) * 4][lane % 4 * 2 + (i & 1)]);
    let [ra, rb, rc] = ["a", "b", "c"].map(|name| list(name, 4));
    let instruction = format!("mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 {rc}, {ra}, {rb}, {rc}, e, 1");
    assert_eq!(run_on_registers(&instruction, [left, right, sums(&c)]), sums(&multiply_add(&a, &b, &c)));
}

#[test]
fn pairs_of_quads_make_four_products() {
    let rng = &mut fastrand::Rng::with_seed(3);
    let [a, b, c] = [[8, 4], [4, 8], [8, 8]].map(|[rows, columns]| [(); 4].map(|()| random(rng, rows, columns)));
    let d = [0, 1, 2, 3].map(|pair| multiply_add(&a[pair], &b[pair], &c[pair]));
    let (pair, upper) = (|lane: usize| lane / 4 % 4, |lane: usize| lane / 16 * 4);
    let left = per_lane("f16", 4, |lane, i| a[pair(lane)][i + upper(lane)][lane % 4]);
    let right = per_lane("f16", 4, |lane, i| b[pair(lane)][i][lane % 4 + upper(lane)]);
    let addends = per_lane("f16", 8, |lane, i| c[pair(lane)][lane % 4 + upper(lane)][i]);
    let sums = per_lane("f32", 8, |lane, i| d[pair(lane)][(lane & 1) + (i & 2) + upper(lane)][(i & 5) + (lane & 2)]);
    let operands = [("c", 8), ("a", 2), ("b", 2), ("c", 4)].map(|(name, count)| list(name, count)).join(",");
    let instruction = format!("mma.sync.aligned.m8n8k4.col.col.f32.f16.f16.f16 {operands}");
    assert_eq!(run_on_registers(&instruction, [left, right, addends]), sums);
}
