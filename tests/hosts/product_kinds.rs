//! Products as they stand in real programs: factorisations, layers, convolutions, complex numbers.

use crate::common::{Build, Program, succeed, tool};
use crate::products::{FORCED, assert_made, assert_same};
use crate::source;

/// Returns the default build with the plugin, once it and a forced one have printed what the plain one does.
#[track_caller]
fn check(build: Build, kernels: &[&str]) -> Program {
    let build = build.level(3);
    let expected = succeed(&mut tool(build.compile().path()));
    let [forced, usual] = [FORCED, "trace"].map(|options| build.clone().plugin(options).compile());
    [&forced, &usual].into_iter().for_each(|program| assert_same(&program.run(&[]), &expected, kernels));
    usual
}

/// Says for each run of a guard whether it took the copy, once the results have turned out the same.
#[track_caller]
fn ways(plain: &Program, changed: &Program, arguments: &[&str]) -> Vec<bool> {
    let output = changed.run(arguments);
    assert_eq!(output.behaviour(), plain.run(arguments).behaviour(), "with {arguments:?}");
    output.traces.iter().map(|trace| trace.reordered).collect()
}

#[test]
fn factorisations_run_in_blocks() {
    let kernels = [
        "cholesky_by_rows",
        "cholesky_by_columns",
        "cholesky_with_a_branch",
        "cholesky_by_updates",
        "lu_by_sums",
        "lu_into_two_matrices",
        "elimination",
        "substitution",
        "back_substitution",
    ];
    let program = check(Build::new(source("factorisations.c")).flags(["-march=x86-64-v3"]), &kernels);
    assert_made(&program, &kernels, &["vectorize", "pack"]);
}

#[test]
fn layers_keep_their_results_in_registers() {
    let packed = ["layer_with_tanh", "both_gradients", "shortest_paths_in_order", "shortest_paths_by_elements"];
    let others = ["convolution_by_pixels", "convolution_by_planes", "padded_filter", "padded_three_by_three"];
    let program = check(Build::new(source("layers.c")).flags(["-march=x86-64-v3"]), &[packed, others].concat());
    assert_made(&program, &[&packed[..], &others[..1]].concat(), &["vectorize", "pack"]);
    assert_made(&program, &["convolution_by_planes"], &["vectorize"]);
}

#[test]
fn rust_chunks_may_end_short() {
    let program = check(Build::new(source("chunked_product.rs")), &["chunked_product", "padded_filter"]);
    assert_made(&program, &["chunked_product"], &["vectorize", "pack"]);
}

#[test]
fn one_copy_serves_every_scale() {
    let build = Build::new(source("scaled_product.c")).level(3);
    let (plain, changed) = (build.compile(), build.plugin("trace").compile());
    assert_made(&changed, &["scaled_product"], &["vectorize", "pack"]);
    for beta in ["0", "1", "0.3"] {
        assert_eq!(ways(&plain, &changed, &[beta]), [true], "{beta}");
    }
}

#[test]
fn complex_products_take_the_copy_where_no_nan_can_arise() {
    let build = Build::new(source("complex_product.cpp")).level(3);
    let (plain, changed) = (build.compile(), build.plugin("trace").compile());
    assert_made(&changed, &["of_doubles", "of_floats"], &["vectorize", "pack"]);
    let inputs = [
        (["1.5", "0.3"], [true, true]),
        (["1e25", "0.3"], [true, false]),
        (["1e200", "0.3"], [false, false]),
        (["-inf", "0.3"], [false, false]),
        (["nan", "0.3"], [false, false]),
        (["1.5", "inf"], [false, false]),
    ];
    for (arguments, expected) in inputs {
        assert_eq!(ways(&plain, &changed, &arguments), expected, "{arguments:?}");
    }
}

/// The plain build fuses one product of a sum in its vector loop and the other in the iterations left over, or the second.
#[test]
fn a_complex_product_stays_where_llvm_may_fuse_either_half() {
    let (build, kernels) = (Build::new(source("complex_product.f90")), ["by_sums", "by_updates", "of_conjugates"]);
    assert_made(&check(build.clone(), &kernels), &kernels, &["vectorize"]);
    let fusing = check(build.flags(["-march=x86-64-v3"]), &kernels[..1]);
    for kernel in &kernels[1..] {
        let remarks = fusing.remarks_in(kernel);
        assert!(remarks.iter().any(|it| it.to_string().contains("may fuse it with either")), "{}", fusing.report());
    }
}

/// Here the plain build fuses neither half of a product of floats, since both feed its test for NaN.
#[test]
fn complex_products_keep_their_bits_under_fast_contraction() {
    let flags = ["-march=x86-64-v3", "-ffp-contract=fast"];
    let build = Build::new(source("complex_product.cpp")).level(3).flags(flags);
    let changed = build.clone().plugin(FORCED).compile();
    assert!(ways(&build.compile(), &changed, &["1.5", "0.3"]).is_empty(), "{}", changed.report());
}
