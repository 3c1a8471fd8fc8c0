//! The entry point that hosts look for, and the callbacks through which they run the pass.

use super::{Function, Host, Module, ffi, string};
use crate::pipeline::{DEFINE_HELPERS, DROP_IMPORTS, INTERCHANGE, MARK_SKIPPED, OFFER_HELPERS, RETAIN_IMPORTS, Step};
use crate::versions;
use inkwell::llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(ffi::Opaque),
    /// Hosts with the first version of the API reserve no room for this, so it is written only for newer ones.
    before_code_generation: *const c_void,
}

/// The LLVM that the shim was compiled for.
const OWN: u32 = match u32::from_str_radix(env!("LOOP_INTERCHANGE_LLVM_MAJOR"), 10) {
    Ok(major) => major,
    Err(_) => panic!("the build script gives a number"),
};

/// The part of [`PluginInfo`] that a host knows.
const fn info_size(llvm: u32) -> usize {
    match versions::plugin_api(llvm) {
        1 => std::mem::offset_of!(PluginInfo, before_code_generation),
        _ => size_of::<PluginInfo>(),
    }
}

/// Describes the plugin to its host.
///
/// C++ declares this as returning the structure, whose size depends on the host's version. On x86 that
/// is the same as taking and returning the address to fill, which lets one library answer every host.
#[cfg(target_arch = "x86_64")]
#[unsafe(no_mangle)]
extern "C" fn llvmGetPassPluginInfo(out: *mut PluginInfo) -> *mut PluginInfo {
    let info = describe();
    let size = info_size(host_major());
    // SAFETY: the host passes room for its own version of the structure, which is `size` bytes.
    unsafe { out.cast::<u8>().copy_from((&raw const info).cast(), size) };
    out
}

/// Describes the plugin to its host, in the layout of the LLVM that it was built for.
#[cfg(not(target_arch = "x86_64"))]
#[unsafe(no_mangle)]
extern "C" fn llvmGetPassPluginInfo() -> Words {
    let info = describe();
    // SAFETY: `Words` is a prefix of `PluginInfo`.
    unsafe { (&raw const info).cast::<Words>().read() }
}

#[cfg(not(target_arch = "x86_64"))]
#[repr(C)]
struct Words([usize; info_size(OWN) / size_of::<usize>()]);

fn host_major() -> u32 {
    inkwell::support::get_llvm_version().0
}

fn describe() -> PluginInfo {
    let host = host_major();
    let fits = host == OWN;
    if !fits {
        eprintln!(
            "warning: loop-interchange was built for LLVM {OWN} but this compiler has LLVM {host}, so it does \
             nothing: {}",
            versions::advice(host)
        );
    }
    extern "C" fn register_nothing(_: ffi::Opaque) {}
    PluginInfo {
        api_version: versions::plugin_api(host),
        name: c"loop-interchange".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        register: if fits { register } else { register_nothing },
        before_code_generation: null(),
    }
}

extern "C" fn register(builder: ffi::Opaque) {
    let standard = ffi::Standard {
        before_thin_link: OFFER_HELPERS.into(),
        after_importing: RETAIN_IMPORTS.into(),
        before_inlining: MARK_SKIPPED.into(),
        after_inlining: DROP_IMPORTS.into(),
        before_vectorizing: INTERCHANGE.into(),
        last_on_module: DEFINE_HELPERS.into(),
    };
    // SAFETY: the host passes its pass builder, and the names are static.
    unsafe { ffi::liRegister(builder, ffi::Callbacks { create, destroy, run, run_on_module }, standard) }
}

extern "C" fn create(name: ffi::Text, on_module: bool, standard: bool) -> ffi::Opaque {
    // SAFETY: the shim passes the bytes of a live string.
    let name = unsafe { string(name.data.cast(), name.size) };
    Step::named(&name, on_module, standard).map_or(null_mut(), |step| Box::into_raw(Box::new(step)).cast())
}

extern "C" fn destroy(step: ffi::Opaque) {
    // SAFETY: the shim calls this once with what `create` returned.
    drop(unsafe { Box::from_raw(step.cast::<Step>()) });
}

extern "C" fn run(step: ffi::Opaque, function: LLVMValueRef, analyses: ffi::Opaque) -> bool {
    // SAFETY: `step` came from `create`, and a pass manager runs its passes on one thread.
    let (step, function) = (unsafe { &mut *step.cast::<Step>() }, Function(function));
    step.run(function, || Host::new(function, analyses))
}

extern "C" fn run_on_module(step: ffi::Opaque, module: LLVMModuleRef) -> bool {
    // SAFETY: as for `run`.
    unsafe { &*step.cast::<Step>() }.run_on_module(Module(module))
}
