//! The host's functions, and the copying of bytes to and from it.

/// A handle to memory that the host holds; zero is none. The host takes over a
/// block that it is handed, and the guest one that it is given.
type Block = u64;

/// Declares imports. Outside WebAssembly they panic, so that code which does
/// not call the host can be tested with a plain `cargo test`.
macro_rules! imports {
    ($module:literal: $($safety:ident fn $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        #[cfg(target_arch = "wasm32")]
        #[link(wasm_import_module = $module)]
        unsafe extern "C" {
            $(pub(crate) $safety fn $name($($arg: $type),*) $(-> $result)?;)*
        }
        $(#[cfg(not(target_arch = "wasm32"))]
        imports!(@absent $safety fn $name($(_: $type),*) $(-> $result)?);)*
    };
    (@absent safe $($signature:tt)*) => { imports!(@body $($signature)*); };
    (@absent unsafe $($signature:tt)*) => { imports!(@body unsafe $($signature)*); };
    (@body $($signature:tt)*) => {
        pub(crate) $($signature)* {
            panic!("there is no host outside WebAssembly; run spanseal plugin test")
        }
    };
}

imports! { "extism:host/env":
    safe fn input_length() -> u64;
    safe fn length(block: Block) -> u64;
    safe fn error_set(message: Block);
    safe fn config_get(key: Block) -> Block;
    safe fn var_get(key: Block) -> Block;
    safe fn var_set(key: Block, value: Block);
    safe fn http_request(head: Block, body: Block) -> Block;
    safe fn http_status_code() -> i32;
    safe fn http_headers() -> Block;
    safe fn log_debug(text: Block);
    safe fn log_info(text: Block);
    safe fn log_warn(text: Block);
    safe fn log_error(text: Block);
    safe fn alloc(size: u64) -> Block;
    safe fn free(block: Block);
}

pub(crate) fn input() -> Vec<u8> {
    let mut data = vec![0; input_length() as usize];
    read_input(&mut data);
    data
}

pub(crate) fn give(data: &[u8]) -> Block {
    if data.is_empty() {
        return 0;
    }
    let block = alloc(data.len() as u64);
    write_block(block, data);
    block
}

pub(crate) fn take(block: Block) -> Option<Vec<u8>> {
    if block == 0 {
        return None;
    }
    let mut data = vec![0; length(block) as usize];
    read_block(block, &mut data);
    free(block);
    Some(data)
}

pub(crate) use copy::*;

// SAFETY: in each call below, address and length are those of one slice.
#[cfg(not(feature = "portable"))]
mod copy {
    use super::Block;

    imports! { "spanseal:host/v1":
        unsafe fn input_read(offset: usize, dst: *mut u8, len: usize);
        unsafe fn output_write(src: *const u8, len: usize);
        unsafe fn memory_read(block: Block, dst: *mut u8, len: usize);
        unsafe fn memory_write(block: Block, src: *const u8, len: usize);
        unsafe fn blob_read(blob: u32, offset: u64, dst: *mut u8, len: usize);
        unsafe fn blob_write(blob: u32, offset: u64, src: *const u8, len: usize);
        safe fn blob_size(blob: u32) -> u64;
        safe fn blob_create() -> u32;
    }

    pub(crate) fn read_input(dst: &mut [u8]) {
        unsafe { input_read(0, dst.as_mut_ptr(), dst.len()) }
    }

    pub(crate) fn output(src: &[u8]) {
        unsafe { output_write(src.as_ptr(), src.len()) }
    }

    pub(crate) fn read_block(block: Block, dst: &mut [u8]) {
        unsafe { memory_read(block, dst.as_mut_ptr(), dst.len()) }
    }

    pub(crate) fn write_block(block: Block, src: &[u8]) {
        unsafe { memory_write(block, src.as_ptr(), src.len()) }
    }

    pub(crate) fn read_blob(blob: u32, offset: usize, dst: &mut [u8]) {
        unsafe { blob_read(blob, offset as u64, dst.as_mut_ptr(), dst.len()) }
    }

    pub(crate) fn write_blob(blob: u32, offset: usize, src: &[u8]) {
        unsafe { blob_write(blob, offset as u64, src.as_ptr(), src.len()) }
    }
}

#[cfg(feature = "portable")]
mod copy {
    use super::Block;

    imports! { "extism:host/env":
        safe fn input_load_u8(offset: u64) -> u32;
        safe fn input_load_u64(offset: u64) -> u64;
        safe fn load_u8(at: Block) -> u32;
        safe fn load_u64(at: Block) -> u64;
        safe fn store_u8(at: Block, value: u32);
        safe fn store_u64(at: Block, value: u64);
        safe fn output_set(block: Block, size: u64);
    }

    fn read(mut at: u64, dst: &mut [u8], word: impl Fn(u64) -> u64, byte: impl Fn(u64) -> u32) {
        let mut words = dst.chunks_exact_mut(8);
        for chunk in &mut words {
            chunk.copy_from_slice(&word(at).to_le_bytes());
            at += 8;
        }
        for (slot, at) in words.into_remainder().iter_mut().zip(at..) {
            *slot = byte(at) as u8;
        }
    }

    pub(crate) fn read_input(dst: &mut [u8]) {
        read(0, dst, |at| input_load_u64(at), |at| input_load_u8(at))
    }

    pub(crate) fn read_block(block: Block, dst: &mut [u8]) {
        read(block, dst, |at| load_u64(at), |at| load_u8(at))
    }

    pub(crate) fn write_block(mut at: Block, mut src: &[u8]) {
        while let Some((word, rest)) = src.split_first_chunk() {
            store_u64(at, u64::from_le_bytes(*word));
            (at, src) = (at + 8, rest);
        }
        for (&byte, at) in src.iter().zip(at..) {
            store_u8(at, byte.into());
        }
    }

    pub(crate) fn output(src: &[u8]) {
        output_set(super::give(src), src.len() as u64)
    }
}
