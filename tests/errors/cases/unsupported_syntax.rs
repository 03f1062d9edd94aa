#[adjoin::differentiable]
async fn later(x: f64) -> f64 {
    x
}

#[adjoin::differentiable]
fn deferred(x: f64) -> f64 {
    drop(async { 1 });
    x
}

#[adjoin::differentiable]
fn at_zero(x: f64) -> f64 {
    let 0.0 = x else { return x };
    1.0
}

#[adjoin::differentiable]
fn through_a_pointer(x: f64) -> f64 {
    f64::from_bits(unsafe { *(&x as *const f64 as *const u64) })
}

#[derive(adjoin::Differentiable)]
struct Timer(f64);

impl Drop for Timer {
    fn drop(&mut self) {}
}

mod shapes {
    mod private {
        #[adjoin::differentiable]
        pub trait Area {}
    }
    pub use private::Area;
}

#[adjoin::differentiable]
impl shapes::Area for f64 {}

fn main() {}
