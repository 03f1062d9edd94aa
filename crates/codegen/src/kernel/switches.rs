//! Turns optimizations off, to show that the gradient does not depend on them.

use adjoin_ad::Options;

/// What `ADJOIN_DISABLE` leaves switched on at compile time, or else why there is to be no kernel.
pub fn options() -> Result<Options, String> {
    let mut options: Options = Options::default();
    for name in std::env::var("ADJOIN_DISABLE").unwrap_or_default().split(',').map(str::trim) {
        *match name {
            "" => continue,
            "simplify" => &mut options.simplify,
            "hoist" => &mut options.hoist,
            "lanes" => &mut options.lanes,
            "costs" => &mut options.costs,
            "eager" => &mut options.eager,
            "recompute" => &mut options.recompute,
            _ => return Err(format!("`{name}` in `ADJOIN_DISABLE`")),
        } = false;
    }
    Ok(options)
}
