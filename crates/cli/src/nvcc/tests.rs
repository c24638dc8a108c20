use super::*;

fn parsed(line: &str) -> Result<Invocation> {
    parse(&shell_words(line.as_bytes())?)
}

fn error(line: &str) -> String {
    format!("{:#}", parsed(line).unwrap_err())
}

#[test]
fn every_spelling_of_a_value_means_the_same() {
    let expected = parsed("a.cu -o out -I one -I two -D N=1 -O 3 -std c++17 -l m").unwrap();
    assert_eq!(expected.options.preprocessor, ["-Ione", "-Itwo", "-DN=1"]);
    for line in [
        "-o=out -Ione,two -DN=1 -O3 -std=c++17 -lm a.cu",
        "--output-file out --include-path=one,two --define-macro N=1 --optimize=3 --std c++17 --library m a.cu",
    ] {
        assert_eq!(parsed(line).unwrap(), expected, "{line}");
    }
}

#[test]
fn flags_for_nvidias_tools_change_nothing() {
    let line = "-arch=sm_13 -gencode arch=compute_80,code=sm_80 --generate-code=arch=compute_52,code=[sm_52] -G -lineinfo \
                -m64 -maxrregcount 32 -Xptxas -v --ptxas-options=-v --threads 0 -t4 -keep -src-in-ptx -lcudart \
                -lcuda -lcudadevrt -lcudart_static --extended-lambda -Wno-deprecated-gpu-targets a.cu";
    assert_eq!(parsed(line).unwrap(), parsed("a.cu").unwrap());
    assert!(parsed("-rdc=true a.cu").unwrap().options.is_relocatable);
}

#[test]
fn host_flags_are_split_and_sorted() {
    let options =
        parsed(r#"-Xcompiler "-Wall -DX",-fopenmp,-fPIC -Xcompiler=-Wl,-z,now -Xlinker -rpath,lib"#).unwrap().options;
    assert_eq!(options.host, ["-Wall", "-fPIC"]);
    assert_eq!(options.preprocessor, ["-DX"]);
    assert_eq!(options.linker, ["-Wl,-z,now", "-Xlinker", "-rpath", "-Xlinker", "lib"]);
    assert!(options.openmp);
}

#[test]
fn a_macro_keeps_the_commas_that_are_its_own() {
    let options = parsed(r#"'-DA=1\,2,B="x,y"' '-DMAX(a,b)=f(a,b)'"#).unwrap().options;
    assert_eq!(options.preprocessor, ["-DA=1,2", "-DB=\"x,y\"", "-DMAX(a,b)=f(a,b)"]);
}

#[test]
fn a_chosen_language_holds_for_sources_only() {
    let inputs = parsed("a.cpp b.o -x cu c.txt libd.so.1").unwrap().inputs;
    let languages: Vec<_> = inputs.iter().map(|input| input.language).collect();
    assert_eq!(languages, [Some(Language::Cuda), None, Some(Language::Cuda), None]);
}

#[test]
fn mistakes_are_named() {
    assert_eq!(error("a.cu -openmp"), "unknown flag -openmp");
    assert_eq!(error("a.cu -o"), "-o needs a value");
    assert_eq!(error("a.cu -m32"), "Warploom does not support -m32");
    assert_eq!(error("-x rust"), r#"bad value for -x: "rust" is none of cu, c++, c"#);
    assert!(error("notes.txt").starts_with("notes.txt is not a source file"));
}

#[test]
fn options_files_are_read_but_not_for_ever() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("flags");
    let line = format!("--options-file '{}'", file.display());
    std::fs::write(&file, "\u{feff}-I\"a b\"\r\n-DX\r\n").unwrap();
    assert_eq!(parsed(&line).unwrap().options.preprocessor, ["-Ia b", "-DX"]);
    std::fs::write(&file, &line).unwrap();
    assert!(error(&line).ends_with("nested more than 8 deep"));
}

#[test]
fn no_command_line_panics() {
    let mut pieces = vec!["-", "--", "=", ",", "\\", "\"", "(", "é", "a.cu", "1", ""];
    pieces.extend(FLAGS.iter().map(|flag| flag.short));
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut piece = |most: usize| pieces[random.usize(..most)];
        let mut word = || [piece(2), piece(pieces.len()), piece(11), piece(11)].concat().into();
        accepted += u32::from(parse(&[word(), word()]).is_ok());
    }
    assert!(accepted > 0);
}
