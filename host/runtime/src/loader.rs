//! The dynamic loader's side: being found in place of AMD's library, and knowing by which name.

use std::ffi::{CStr, CString, c_char, c_uint, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

use hiprun::internal::hosted;
use hiprun::internal::session::LIBRARY_NAMES;

use crate::state::process;

/// The name as the program gave it, before any folder was tried.
const LA_SER_ORIG: c_uint = 1;
/// A file in one of the system's folders, which are tried last.
const LA_SER_DEFAULT: c_uint = 0x40;

/// The name by which the runtime asks the auditor for the library that it took the place of.
pub const AMDS_LIBRARY: &CStr = c"hiprun-amds-runtime";

/// In the auditor, the first of AMD's libraries that the loader was about to open.
static DISPLACED: OnceLock<CString> = OnceLock::new();

#[unsafe(no_mangle)]
extern "C" fn la_version(_offered: c_uint) -> c_uint {
    1
}

/// Sends every search for AMD's library, by any path and under any renaming, to one of the links
/// beside the auditor's own.
///
/// The first is sent there at once, so that the loader knows the library by a path that exists.
/// But glibc does not add a replaced name to a library that it has loaded already, and then aborts
/// when it checks symbol versions under that name. So a later name is left to be searched for, and
/// the first file that the search tries is replaced.
///
/// For a GPU, every search runs until it finds a file, which is the one to pass calls on to.
#[unsafe(no_mangle)]
extern "C" fn la_objsearch(
    name: *const c_char,
    _cookie: *mut usize,
    flag: c_uint,
) -> *const c_char {
    static LINKS: OnceLock<[CString; LIBRARY_NAMES.len()]> = OnceLock::new();

    // SAFETY: the loader passes a C string.
    let path = unsafe { CStr::from_ptr(name) };
    let file = file_name(path);
    let will_be_searched_for = flag == LA_SER_ORIG && file == path.to_bytes();
    if path == AMDS_LIBRARY {
        return amds_file().map_or(name, CStr::as_ptr);
    }
    if !file.starts_with(b"libamdhip64") {
        return name;
    }
    let is_replaced = match process::session().is_on_gpu {
        true if will_be_searched_for => false,
        true => displace(path) || flag == LA_SER_DEFAULT && is_any_known(),
        false => !will_be_searched_for || LINKS.get().is_none(),
    };
    if !is_replaced {
        return name;
    }
    let links = LINKS.get_or_init(|| {
        let own = as_path(own_path());
        let link = |name| CString::new(own.with_file_name(name).as_os_str().as_bytes());
        LIBRARY_NAMES.map(|name| link(name).unwrap_or_default())
    });
    let same_release = links.iter().find(|link| release_in(file_name(link)) == release_in(file));
    same_release.unwrap_or(&links[0]).as_ptr()
}

/// Whether there is a file at `path`. It is noted, unless it is this library.
fn displace(path: &CStr) -> bool {
    let Ok(file) = as_path(path).canonicalize() else { return false };
    if as_path(own_path()).canonicalize().ok() != Some(file) {
        DISPLACED.get_or_init(|| path.to_owned());
    }
    true
}

fn is_any_known() -> bool {
    DISPLACED.get().is_some() || process::session().hip_library.is_some()
}

/// The file that the user insists on, else the program's own choice, else the one that is installed.
fn amds_file() -> Option<&'static CStr> {
    static FILE: OnceLock<Option<CString>> = OnceLock::new();
    let choose = || {
        let installed = process::session().hip_library.clone();
        let displaced = || DISPLACED.get().map(|path| as_path(path).to_owned());
        let file = hosted::named_file().or_else(displaced).or(installed)?;
        CString::new(std::path::absolute(file).ok()?.as_os_str().as_bytes()).ok()
    };
    FILE.get_or_init(choose).as_deref()
}

/// Whether this copy is the auditor, which is the first object of its own namespace.
pub fn is_auditor() -> bool {
    unsafe extern "C" fn first(object: *mut libc::dl_phdr_info, _: usize, _: *mut c_void) -> i32 {
        // SAFETY: the loader passes a valid record, and `getauxval` only reads.
        let is_program =
            unsafe { (*object).dlpi_phdr.addr() as u64 == libc::getauxval(libc::AT_PHDR) };
        if is_program { 1 } else { 2 }
    }
    // SAFETY: the callback uses no data, and any result but 0 ends the walk.
    unsafe { libc::dl_iterate_phdr(Some(first), std::ptr::null_mut()) == 2 }
}

pub fn as_path(path: &CStr) -> &Path {
    Path::new(std::ffi::OsStr::from_bytes(path.to_bytes()))
}

/// The major version of HIP that the program asked for. It decides where releases differ.
pub fn release() -> u32 {
    static RELEASE: OnceLock<u32> = OnceLock::new();
    *RELEASE.get_or_init(|| {
        process::session().release.or(release_in(file_name(own_path()))).unwrap_or(7)
    })
}

/// The 6 of `libamdhip64.so.6.3.42134`.
fn release_in(file: &[u8]) -> Option<u32> {
    let (_, version) = str::from_utf8(file).ok()?.split_once(".so.")?;
    version.split('.').next()?.parse().ok()
}

fn file_name(path: &CStr) -> &[u8] {
    path.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

/// The path by which this copy was first loaded.
fn own_path() -> &'static CStr {
    module_at(own_path as *const () as usize).map_or(c"", |module| module.path)
}

/// The address of a function that this library exports.
pub fn own_function(name: &CStr) -> Option<usize> {
    function_in(own_path(), libc::RTLD_NOLOAD, name).filter(|&address| is_own(address))
}

/// The address of a function in a library, which stays loaded.
pub fn function_in(library: &CStr, flags: i32, name: &CStr) -> Option<usize> {
    // SAFETY: both are C strings, and callers name only this library and AMD's libhiprtc.
    let address = unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | flags);
        if library.is_null() { library } else { libc::dlsym(library, name.as_ptr()) }
    };
    Some(address.expose_provenance()).filter(|&address| address != 0)
}

/// The path does not tell, since the loader may know this library by that of AMD's.
pub fn is_own(address: usize) -> bool {
    let bias_of = |address| module_at(address).map(|module| module.bias);
    bias_of(address) == bias_of(own_path as *const () as usize)
}

/// The name of the export at `address`, which is good until its library is unloaded.
pub fn name_at(address: usize) -> Option<&'static CStr> {
    // SAFETY: zeros are a valid `Dl_info`, the address is only compared, and a name is a C string.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(std::ptr::without_provenance(address), &mut info);
        (info.dli_saddr.addr() == address && !info.dli_sname.is_null())
            .then(|| CStr::from_ptr(info.dli_sname))
    }
}

/// The program, or one of its libraries.
pub struct HostModule {
    /// Empty for the program itself. It is good until the library is unloaded.
    pub path: &'static CStr,
    /// What was added to the file's addresses.
    pub bias: usize,
}

pub fn module_at(address: usize) -> Option<HostModule> {
    /// The start of glibc's `struct link_map`.
    #[repr(C)]
    struct LinkMap {
        bias: usize,
        path: *const c_char,
    }
    const RTLD_DL_LINKMAP: i32 = 2;

    let mut info = MaybeUninit::uninit();
    let mut map: *mut c_void = std::ptr::null_mut();
    let address = std::ptr::without_provenance(address);
    // SAFETY: `dladdr1` only compares the address, and on success gives the loader's own record.
    unsafe {
        if libc::dladdr1(address, info.as_mut_ptr(), &mut map, RTLD_DL_LINKMAP) == 0 {
            return None;
        }
        let map = map.cast::<LinkMap>().as_ref()?;
        Some(HostModule { path: CStr::from_ptr(map.path), bias: map.bias })
    }
}
