//! `warploom profile`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Outcome, Run, Sandbox, assert_contains, repository};

/// Each kernel but the last has one kind of trouble.
const TROUBLES: &str = r#"__constant__ float table[32];
__global__ void strided(float *data) { data[threadIdx.x * 2] = 1; }
__global__ void constants(float *data) { data[threadIdx.x] = table[threadIdx.x % 32]; }
__global__ void contended(float *data) { atomicAdd(data, 1.0f); }
__global__ void spilled(float *data) {
    float own[16];
    for (int i = 0; i < 16; i++) own[i] = i * data[0];
    data[threadIdx.x] = own[(int)data[1] % 16];
}
__global__ void split(float *data) {
    if (threadIdx.x % 4 == 0)
        for (int i = 0; i < 50; i++) data[threadIdx.x / 4] = sinf(data[threadIdx.x / 4]);
}
__global__ void ragged(float *data) { data[threadIdx.x] = (float)threadIdx.x * threadIdx.x + blockIdx.x; }
__global__ void hungry(float *data) { data[threadIdx.x] = 0; }
__global__ void sound(float *data) { data[threadIdx.x + 129] = 2 * data[threadIdx.x] + 1; }
int main() {
    float *data;
    cudaMalloc(&data, 4096);
    cudaMemset(data, 0, 4096);
    for (auto kernel : (void (*[])(float *)){spilled, strided, constants, contended, split, sound}) kernel<<<1, 128>>>(data);
    ragged<<<2, 8>>>(data);
    hungry<<<1000, 32, 40000>>>(data);
    return cudaDeviceSynchronize();
}
"#;

/// Takes the stride and the number of launches. The program fails unless every block has run every time.
const STRIDED: &str = r#"#include <cstdlib>
__global__ void bump(int *data, int stride) { data[(blockIdx.x * 32 + threadIdx.x) * stride]++; }
int main(int, char **argv) {
    int stride = atoi(argv[1]), launches = atoi(argv[2]), *data;
    cudaMallocManaged(&data, 32000 * 8 * sizeof(int));
    cudaMemset(data, 0, 32000 * 8 * sizeof(int));
    for (int i = 0; i < launches; i++) bump<<<1000, 32>>>(data, stride);
    if (cudaDeviceSynchronize() != cudaSuccess) abort();
    for (int i = 0; i < 32000; i++) if (data[i * stride] != launches) return 7;
}
"#;

fn profile(sandbox: &Sandbox, line: &str) -> (Outcome, Value) {
    let outcome = sandbox.warploom(&format!("profile --json out.json {line}")).outcome();
    let report = fs::read(sandbox.path("out.json")).unwrap_or_else(|_| panic!("{outcome}"));
    (outcome, serde_json::from_slice(&report).unwrap())
}

fn copy_of(path: &str) -> Sandbox {
    Sandbox::with(&[(path.rsplit('/').next().unwrap(), &fs::read_to_string(repository(path)).unwrap())])
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The kernels of a recorded program whose counters are not the H100's, where its two runs agreed.
fn inexact_kernels(name: &str) -> Vec<String> {
    let path = format!("crates/cli/tests/recorded/{name}");
    let recorded: Value = serde_json::from_slice(&fs::read(repository(&format!("{path}.json"))).unwrap()).unwrap();
    let (outcome, report) = profile(&copy_of(&format!("{path}.cu")), &format!("{name}.cu"));
    assert_eq!(list(&report["launches"]).len(), list(&recorded["launches"]).len(), "{outcome}");
    let differs = |(theirs, ours): &(&Value, &Value)| {
        let is_steady = |(name, _): &(&String, &Value)| !list(&theirs["varies"]).contains(&json!(name));
        ["kernel", "grid", "block"].iter().any(|key| ours[key] != theirs[key])
            || theirs["counters"]
                .as_object()
                .unwrap()
                .iter()
                .filter(is_steady)
                .any(|(name, count)| ours["counters"][name] != *count)
    };
    let pairs = list(&recorded["launches"]).iter().zip(list(&report["launches"]));
    pairs.filter(differs).map(|(theirs, _)| theirs["kernel"].as_str().unwrap().into()).collect()
}

#[test]
fn shared_accesses_merge_as_under_ptxas() {
    assert_eq!(inexact_kernels("merging"), [""; 0]);
}

#[test]
fn unseen_kernels_score_as_the_manual_says() {
    assert_eq!(inexact_kernels("unseen"), ["sparse_rows"]);
}

#[test]
fn loads_that_the_optimiser_moves_stay_on_their_line() {
    let (_, report) = profile(&copy_of("crates/cli/tests/recorded/unseen.cu"), "--kernel blocked_product unseen.cu");
    let loading = list(&report["kernels"][0]["lines"]).iter().filter(|it| it["counters"]["shared_load_requests"] != 0);
    assert_eq!(loading.map(|line| &line["line"]).collect::<Vec<_>>(), [39]);
}

#[test]
fn the_tutorial_shows_real_output() {
    let (outcome, _) = profile(&copy_of("examples/cuda/transpose.cu"), "transpose.cu");
    assert_eq!((outcome.status, &*outcome.stdout), (Some(0), "0 wrong elements\n"));
    assert_contains(&fs::read_to_string(repository("docs/profile.md")).unwrap(), &outcome.stderr);
}

#[test]
fn each_trouble_gets_its_advice_and_sound_code_none() {
    let (outcome, report) = profile(&Sandbox::with(&[("a.cu", TROUBLES)]), "a.cu");
    let mut advice: Vec<_> =
        list(&report["advice"]).iter().map(|it| json!([it["kernel"], it["kind"], it["line"]])).collect();
    advice.sort_by_key(Value::to_string);
    let expected = json!([
        ["constants", "constant-replay", 3],
        ["contended", "atomic-contention", 4],
        ["hungry", "low-occupancy", null],
        ["ragged", "partial-warp", null],
        ["spilled", "local-memory", 7],
        ["spilled", "local-memory", 8],
        ["split", "divergence", 11],
        ["strided", "uncoalesced", 2],
    ]);
    assert_eq!(json!(advice), expected, "{outcome}");
    assert!(list(&report["advice"]).is_sorted_by(|a, b| a["waste"].as_f64() >= b["waste"].as_f64()));

    let sound = &list(&report["launches"])[5]["counters"];
    let figures =
        ["global_load_sectors", "global_store_sectors", "global_bytes", "float_operations"].map(|name| &sound[name]);
    assert_eq!(figures, [16, 20, 1024, 256]);
}

#[test]
fn kernels_can_be_chosen_and_registers_set() {
    let sandbox = Sandbox::with(&[("a.cu", TROUBLES)]);
    let (outcome, report) = profile(&sandbox, "--kernel 'sou*' --kernel nothing --registers 128 a.cu");
    let [launch] = list(&report["launches"]) else { panic!("{outcome}") };
    assert_eq!(json!([launch["kernel"], launch["registers_estimated"]]), json!(["sound", false]));
    assert_eq!(json!([launch["occupancy"]["percent"], launch["occupancy"]["limited_by"]]), json!([25.0, "registers"]));
    assert_contains(&outcome.stderr, "no kernel matches `nothing`; others that ran: `constants`, ");
    assert_contains(&outcome.stderr, "no advice");
}

#[test]
fn a_sample_is_marked_and_scaled_and_every_block_runs() {
    let sandbox = Sandbox::with(&[("a.cu", STRIDED)]);
    let ((_, whole), (outcome, sampled)) =
        (profile(&sandbox, "a.cu -- 2 3"), profile(&sandbox, "--sample=10 a.cu -- 2 3"));
    assert_eq!(outcome.status, Some(0), "{outcome}");
    assert_contains(&outcome.stderr, "scaled up from a sample");
    assert_eq!([&whole, &sampled].map(|report| &report["launches"][2]["sampled_blocks"]), [&json!(null), &json!(10)]);
    assert_eq!(sampled["kernels"][0]["lines"], whole["kernels"][0]["lines"]);
    assert_eq!(whole["kernels"][0]["counters"]["global_load_sectors"], 3 * 1000 * 8);
}

#[test]
fn a_regression_fails_only_beyond_its_limit() {
    let sandbox = Sandbox::with(&[("a.cu", STRIDED)]);
    profile(&sandbox, "a.cu -- 2 1");
    let against = |options: &str| sandbox.warploom(&format!("profile --baseline out.json {options}")).outcome();
    for (options, status) in
        [("a.cu -- 8 1", 0), ("--max-regression 0 a.cu -- 2 1", 0), ("--max-regression 5% a.cu -- 1 1", 0)]
    {
        assert_eq!(against(options).status, Some(status), "{options}");
    }
    let worse = against("--max-regression 5 a.cu -- 8 1");
    assert_eq!(worse.status, Some(1));
    assert_contains(&worse.stderr, "16.0k  64.0k  +300.0%");
    assert_contains(&worse.stderr, "risen by more than 5% for bump");
}

#[test]
fn bad_options_are_refused_before_the_run() {
    let sandbox = Sandbox::with(&[("check.json", r#"{"version": 1, "findings": []}"#)]);
    for (options, complaint) in [
        ("--baseline absent.json", "cannot read absent.json"),
        ("--baseline check.json", "check.json is no report of `warploom profile --json`: missing field `launches`"),
        ("--max-regression 5", "--baseline"),
        ("--registers 256", "1..=255"),
        ("--sample=0", "--sample"),
        ("--html absent/page.html", "cannot write absent/page.html"),
    ] {
        assert_contains(&sandbox.warploom(&format!("profile {options} echo ran")).is_refused(), complaint);
    }
}

#[test]
fn a_crash_keeps_the_launches_before_it() {
    let source = "#include <cstdlib>\n__global__ void fine() {}\n__global__ void broken() { __trap(); }\n\
                  int main() { fine<<<1, 1>>>(); broken<<<1, 1>>>(); cudaDeviceSynchronize(); abort(); }";
    let (outcome, report) = profile(&Sandbox::with(&[("a.cu", source)]), "a.cu");
    assert_eq!((outcome.status, &report["program_exit"]), (Some(134), &json!(134)));
    assert_eq!(list(&report["launches"]).iter().map(|launch| &launch["failed"]).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn launches_that_the_program_never_waits_for_are_counted() {
    let source = "__global__ void fill(int *data) { data[threadIdx.x] = 1; }\n\
                  int main() { int *data; cudaMalloc(&data, 128); for (int i = 0; i < 3; i++) fill<<<20000, 32>>>(data); }";
    let (outcome, report) = profile(&Sandbox::with(&[("a.cu", source)]), "a.cu");
    assert_eq!(report["kernels"][0]["counters"]["global_store_requests"], 60000, "{outcome}");
}

#[test]
fn opencl_kernels_have_their_own_file_and_lines() {
    let sandbox = copy_of("examples/opencl/vector_add.c");
    for name in ["vector_add.cl", "common.h"] {
        sandbox.write(name, fs::read(repository(&format!("examples/opencl/{name}"))).unwrap());
    }
    let (outcome, report) = profile(&sandbox, "vector_add.c -lOpenCL");
    let stores =
        list(&report["kernels"][0]["lines"]).iter().filter(|line| line["counters"]["global_store_sectors"] != 0);
    assert_eq!(stores.map(|line| &line["file"]).collect::<Vec<_>>(), ["vector_add.cl"], "{outcome}");
    assert_contains(&outcome.stderr, "no advice");
}

#[test]
fn a_browser_draws_the_page_and_shows_markup_in_the_source_as_text() {
    let comment = "// </script><!-- <b id=planted>";
    let source = fs::read_to_string(repository("examples/cuda/transpose.cu")).unwrap();
    let sandbox = Sandbox::with(&[("<i>.cu", &source.replace("tile[x][y];", &format!("tile[x][y]; {comment}")))]);
    profile(&sandbox, "--html page.html --sample=4 --kernel tiled '<i>.cu'");

    let mut browser = sandbox.command("chromium");
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--user-data-dir=browser"]);
    // Chromium's sandbox refuses root.
    browser.args((sandbox.command("id").arg("-u").succeeds() == "0\n").then_some("--no-sandbox"));
    let Ok(output) = browser.arg("--dump-dom").arg(sandbox.path("page.html")).output() else {
        return eprintln!("skipped: there is no chromium");
    };
    let page = String::from_utf8_lossy(&output.stdout);
    let drawn = page.split_once("<main").and_then(|(_, rest)| rest.split_once("</main>")).expect("a whole page").0;
    for part in
        ["pad the row to 33", "wavefront 32: word", "Occupancy", "Roofline", "copy from host to device", "&lt;i&gt;.cu"]
    {
        assert_contains(drawn, part);
    }
    assert_contains(drawn, &comment.replace('<', "&lt;").replace('>', "&gt;"));
}
