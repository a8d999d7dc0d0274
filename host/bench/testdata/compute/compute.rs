//! The workloads of compute.c, as one would write them in Rust.

fn next(seed: &mut u32) -> u32 {
    *seed = seed.wrapping_mul(1664525).wrapping_add(1013904223);
    *seed >> 8
}

/// SipHash, from the standard library.
#[no_mangle]
pub extern "C" fn hash(rounds: u32) -> u64 {
    use std::hash::{DefaultHasher, Hasher};
    let mut seed = 1;
    let data: Vec<u8> = (0..1 << 16).map(|_| next(&mut seed) as u8).collect();
    let mut hasher = DefaultHasher::new();
    for _ in 0..rounds {
        hasher.write(&data);
    }
    hasher.finish()
}

#[no_mangle]
pub extern "C" fn matmul(rounds: u32) -> u64 {
    const N: usize = 96;
    let mut seed = 2;
    let mut random = || -> Vec<f64> { (0..N * N).map(|_| (next(&mut seed) % 100) as f64 / 8.0).collect() };
    let (a, b) = (random(), random());
    let mut c = vec![0.0; N * N];
    for _ in 0..rounds {
        for (a_row, c_row) in a.chunks(N).zip(c.chunks_mut(N)) {
            for (x, b_row) in a_row.iter().zip(b.chunks(N)) {
                for (sum, y) in c_row.iter_mut().zip(b_row) {
                    *sum += x * y;
                }
            }
        }
    }
    c.iter().sum::<f64>() as u64
}

#[no_mangle]
pub extern "C" fn sort(rounds: u32) -> u64 {
    let mut seed = 3;
    (0..rounds)
        .map(|_| {
            let mut v: Vec<u32> = (0..1 << 14).map(|_| next(&mut seed)).collect();
            v.sort_unstable();
            v[v.len() / 3] as u64
        })
        .sum()
}

fn fibonacci(n: u32) -> u64 {
    if n < 2 { n as u64 } else { fibonacci(n - 1) + fibonacci(n - 2) }
}

#[no_mangle]
pub extern "C" fn recurse(rounds: u32) -> u64 {
    (0..rounds).map(|round| fibonacci(23 + round % 3)).sum()
}

#[no_mangle]
pub extern "C" fn scan(rounds: u32) -> u64 {
    let alphabet = b"etaoin shrdlu ETAOIN cmfw, yp.\n7";
    let mut seed = 4;
    let text: String = (0..1 << 16).map(|_| alphabet[next(&mut seed) as usize % 32] as char).collect();
    let mut counts = [0u64; 1 << 10];
    let mut lines = 0;
    for _ in 0..rounds {
        for line in text.lines() {
            lines += 1;
            for word in line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
                let key = word.bytes().fold(0u32, |h, c| h.wrapping_mul(31).wrapping_add(c.to_ascii_lowercase() as u32));
                counts[key as usize % counts.len()] += 1;
            }
        }
    }
    lines + counts[b'e' as usize]
}
