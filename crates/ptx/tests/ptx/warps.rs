use crate::harness::*;

/// Two warps, where each thread's `a` is its rank.
fn check_block(code: &str, model: impl Fn(u64) -> u64) {
    check_on(code, &std::array::from_fn::<_, 64, _>(|rank| [rank as u64, 0, 0]), |rank, _, _| model(rank));
}

#[test]
fn shuffles_follow_the_manuals_lane_arithmetic() {
    for mode in ["up", "down", "bfly", "idx"] {
        for (step, bounds) in
            [0, 1, 5, 16, 37].into_iter().flat_map(|it| [0, 7, 31, 0x1800, 0x101f, 0x1c1f].map(|c| (it, c)))
        {
            let model = |rank: u64, _, _| {
                let (lane, step, segment) = (rank as i64 % 32, step % 32, bounds >> 8);
                let limit = lane & segment | bounds & 31 & !segment;
                let (source, valid) = match mode {
                    "up" => (lane - step, lane - step >= limit),
                    "down" => (lane + step, lane + step <= limit),
                    "bfly" => (lane ^ step, lane ^ step <= limit),
                    _ => (lane & segment | step & !segment, lane & segment | step & !segment <= limit),
                };
                (rank / 32 * 32 + if valid { source } else { lane } as u64) * 2 + u64::from(valid)
            };
            let inputs: Vec<_> = (0..64).map(|rank| [rank, step as u64, bounds as u64]).collect();
            for operands in ["b, c".to_owned(), format!("{step}, {bounds}")] {
                check_on(&format!("add.u32 a, a, a; shfl.sync.{mode}.b32 d|p, a, {operands}, -1;"), &inputs, model);
            }
        }
    }
}

#[test]
fn votes_matches_and_reductions() {
    let early = "setp.lt.u32 q, a, 36;";
    check_block(&format!("{early} vote.sync.ballot.b32 d, !q, -1;"), |rank| if rank < 32 { 0 } else { 0xffff_fff0 });
    check_block(&format!("{early} vote.sync.all.pred p, q, -1;"), |rank| (rank < 32).into());
    check_block(&format!("{early} vote.sync.uni.pred p, !q, -1;"), |rank| (rank < 32).into());
    check_block(&format!("{early} vote.any.pred p, !q;"), |rank| (rank >= 32).into());
    check_block(&format!("{early} @q activemask.b32 d;"), |rank| {
        [0xffff_ffff, 15, 0][usize::from(rank > 31) + usize::from(rank > 35)]
    });
    check_block("and.b64 T, A, 3; match.any.sync.b64 d, T, -1;", |rank| 0x1111_1111 << (rank % 4));
    check_block("max.u32 t, a, 31; match.all.sync.b32 d|p, t, -1;", |rank| if rank < 32 { 0xffff_ffff } else { 0 });
    check_block("redux.sync.add.u32 d, a, -1;", |rank| if rank < 32 { 496 } else { 1520 });
    check_block("neg.s32 t, a; redux.sync.min.s32 d, t, -1; neg.s32 d, d;", |rank| rank | 31);
}

#[test]
fn barriers_order_and_count() {
    let shared = ".shared .u32 s[64]; mov.u32 t, s; mad.lo.u32 b, a, 4, t; st.shared.u32 [b], a;";
    for barrier in ["bar.sync 0;", "barrier.cta.sync.aligned 1, 64;"] {
        check_block(&format!("{shared} {barrier} mad.lo.u32 b, a, -4, t; ld.shared.u32 d, [b+252];"), |rank| 63 - rank);
    }
    check_block("setp.lt.u32 q, a, 40; bar.red.popc.u32 d, 0, !q;", |_| 24);
    check_block("setp.lt.u32 q, a, 63; bar.red.and.pred p, 0, q;", |_| 0);
    check_block("setp.lt.u32 q, a, 64; bar.red.and.pred p, 2, 64, q;", |_| 1);
    check_block("setp.eq.u32 q, a, 63; bar.red.or.pred p, 0, q;", |_| 1);
}

#[test]
fn special_registers() {
    check_block("mov.u32 d, %laneid;", |rank| rank % 32);
    check_block("mov.u32 d, %warpid;", |rank| rank / 32);
    let relations = [u64::eq, u64::lt, u64::le, u64::gt, u64::ge];
    for (name, holds) in ["eq", "lt", "le", "gt", "ge"].into_iter().zip(relations) {
        let model = |rank| (0..32).filter(|lane| holds(lane, &(rank % 32))).map(|lane| 1 << lane).sum();
        check_block(&format!("mov.u32 d, %lanemask_{name};"), model);
    }
    examples(&[("mov.b32 d, %envreg3;", 13), ("mov.u32 d, %dynamic_smem_size;", 64), ("mov.u32 d, WARP_SZ;", 32)]);
}

#[test]
fn atomics_combine_all_threads() {
    let total = |setup: &str, atomic: &str, expected: u64| {
        let code =
            format!(".shared .u32 s; st.shared.u32 [s], 0; bar.sync 0; {setup} {atomic} bar.sync 0; ld.u32 d, [s];");
        check_block(&code, |_| expected);
    };
    total("", "red.release.cta.shared.add.u32 [s], a;", 2016);
    total("neg.s32 t, a;", "atom.shared.min.s32 _, [s], t;", 0xffff_ffc1);
    total("cvta.shared.u64 T, s;", "atom.inc.u32 t, [T], 9;", 4);
    total("", "atom.acq_rel.gpu.shared.cas.b32 t, [s], 0, 7;", 7);
    total("", "atom.shared.add.f32 t, [s], 0.5;", 0x4200_0000);
    total("", "atom.shared.add.noftz.f16 ha, [s+2], 0x3c00;", 0x5400_0000);
    total("", "red.shared.add.noftz.f16x2 [s], 0x3c003800;", 0x5400_5000);
}

#[test]
fn a_product_of_zeros_leaves_the_addend() {
    for code in [
        "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {d, b}, {0, 0}, {0, 0}, {a, a}, 0x44444444, 3;",
        "mma.sync.aligned.m8n8k4.row.row.f16.f16.f16.f16 {d, b, b, b}, {0, 0}, {0, 0}, {a, a, a, a};",
        "wmma.mma.sync.aligned.row.col.m8n8k32.s32.s4.s4.s32 {d, b}, {0}, {0}, {a, a};",
    ] {
        check_block(code, |rank| rank);
    }
    let through_memory = ".shared .align 32 .u32 s[64]; wmma.store.d.sync.aligned.row.m8n8k32.s32 [s], {7, 7};
        wmma.load.a.sync.aligned.row.m8n8k32.shared.s4 {d}, [s], 32;";
    check_block(through_memory, |_| 7);
}
