// Brighten an RGB image through get_pixel and put_pixel, looping x then y with u32 coordinates.
mod harness;

use std::hint::black_box;

pub struct Image {
    width: u32,
    height: u32,
    data: Vec<u8>,
}

impl Image {
    fn offset(&self, x: u32, y: u32) -> usize {
        assert!(x < self.width && y < self.height, "pixel ({x}, {y}) is outside the image");
        (y as usize * self.width as usize + x as usize) * 3
    }

    fn get_pixel(&self, x: u32, y: u32) -> [u8; 3] {
        let at = self.offset(x, y);
        [self.data[at], self.data[at + 1], self.data[at + 2]]
    }

    fn put_pixel(&mut self, x: u32, y: u32, pixel: [u8; 3]) {
        let at = self.offset(x, y);
        self.data[at..at + 3].copy_from_slice(&pixel);
    }
}

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(src: &Image, dst: &mut Image, amount: u8) {
    for x in 0..src.width {
        for y in 0..src.height {
            let [r, g, b] = src.get_pixel(x, y);
            let pixel = [r.saturating_add(amount), g.saturating_add(amount), b.saturating_add(amount)];
            dst.put_pixel(x, y, pixel);
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(src: &Image, dst: &mut Image, amount: u8) {
    for y in 0..src.height {
        for x in 0..src.width {
            let [r, g, b] = src.get_pixel(x, y);
            let pixel = [r.saturating_add(amount), g.saturating_add(amount), b.saturating_add(amount)];
            dst.put_pixel(x, y, pixel);
        }
    }
}

fn main() {
    let size = harness::size_or(3024);
    let (rows, cols) = harness::shape_or(size, size + size / 3);
    let mut random = harness::Random::new();
    let (width, height) = (cols as u32, rows as u32);
    let src = Image { width, height, data: random.bytes(rows * cols * 3) };
    let mut dst = Image { width, height, data: vec![1; rows * cols * 3] };

    kernel(black_box(&src), black_box(&mut dst), black_box(40));
    harness::print_checksum(&dst.data);
    harness::print_time(|| kernel(black_box(&src), black_box(&mut dst), black_box(40)));
}
